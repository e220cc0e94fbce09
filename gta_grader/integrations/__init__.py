"""Plug-ins for other tools. Each module imports its tool, and this one imports nothing."""
