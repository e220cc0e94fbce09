"""Splits goals into checkpoint trees, and tests rubrics."""
