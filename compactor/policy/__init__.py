"""Policies: what must survive, in what form, in how much room."""
