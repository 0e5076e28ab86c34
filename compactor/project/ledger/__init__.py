"""Progress with evidence: a history that only grows, and the status that replaying it gives."""
