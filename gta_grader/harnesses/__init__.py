"""Runs agents on tasks, and leaves run folders."""
