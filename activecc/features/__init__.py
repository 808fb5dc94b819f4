"""From users' files and the bundled sets to features and records."""
