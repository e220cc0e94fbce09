"""Logs to tool calls."""
