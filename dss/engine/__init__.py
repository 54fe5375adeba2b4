"""Deciding: one case at a time with its explanation, or a whole table."""
