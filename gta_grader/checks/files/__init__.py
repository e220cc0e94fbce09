"""Checks on which files were delivered, their size and their looks."""
