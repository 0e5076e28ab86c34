"""The machine that we run on: folders, atomic files, locks and git."""
