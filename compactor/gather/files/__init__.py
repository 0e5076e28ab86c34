"""Files that the session changed or read."""
