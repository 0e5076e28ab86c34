"""Shell commands with an effect outside the work tree."""
