"""Runs the test tables of an operator against its goldens."""
