"""The faces: all that talks to people. Nothing outside this package prints."""
