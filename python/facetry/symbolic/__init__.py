"""Reasoning about formulas of integer arithmetic: removing their quantifiers and shortening them."""
