"""Holds the grammar, rules.lark."""
