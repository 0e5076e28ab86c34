"""Asking a model of the user's choice for the three lists, where no summariser has written them."""

JUDGING = "COMPACTOR_JUDGING"  # a variable that is set for a judge; a hook that finds it does nothing
