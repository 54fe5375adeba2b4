"""Measuring rules and algorithms on data."""
