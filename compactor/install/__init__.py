"""Putting the hook into a host's settings, taking it out again, and proving that it works."""
