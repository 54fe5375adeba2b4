"""Exact answers about a rule set: what is wrong with it, what an edit changes, and what would change a decision."""
