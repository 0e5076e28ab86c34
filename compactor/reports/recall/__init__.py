"""Finding what a snapshot left out: among its facts, and in the transcript behind it."""
