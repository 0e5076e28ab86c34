"""Facts that a policy's own `[[extract]]` entries find."""
