"""Checks on what the work says."""
