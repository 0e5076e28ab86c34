"""From facts to text: one order for every budget, the longest prefix of it that fits, and its wording."""
