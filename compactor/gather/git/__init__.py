"""Where the work stands in git, as far as the transcript shows."""
