"""Where the work tree has moved away from what the agent last knew of it.

`baseline` records what the agent knows, `tree` reads the disk, and `compare` finds the differences.
"""
