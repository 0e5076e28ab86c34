"""A session at a glance, as one HTML file."""
