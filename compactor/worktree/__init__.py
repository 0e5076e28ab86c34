"""Where the work tree has moved away from what the agent last knew of it.

`activity` follows what the agent did, `baseline` records what it knows, and `compare` holds that against `tree`.
"""
