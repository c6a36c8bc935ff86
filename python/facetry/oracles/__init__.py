"""Asking questions: calling a user's oracle, paying for each point once, and checking a rule."""
