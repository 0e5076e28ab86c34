"""From a transcript's bytes to events. Each host's own record shapes live under `hosts/`."""
