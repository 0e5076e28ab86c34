"""The SMALL Protocol's `.small/` folder."""
