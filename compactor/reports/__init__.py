"""Looking into snapshots: how two differ, and what a host's own summaries lost."""
