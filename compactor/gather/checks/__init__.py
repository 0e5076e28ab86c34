"""Test, build and lint commands: which they are, how each run ended, and which failures still stand."""
