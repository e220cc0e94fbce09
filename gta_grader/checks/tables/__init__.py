"""Checks on tables and workbooks."""
