"""Picks, assignments, answers, the budget and the audit sample."""
