"""The models behind a session. Other packages see them through `protocol`."""
