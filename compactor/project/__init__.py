"""State that lives with a project rather than a transcript: its work tree, pins, ledgers and handoff."""
