"""The types that pass between steps: events, facts, the snapshot and errors."""
