"""The rule language: its model, parser, type check and printer."""
