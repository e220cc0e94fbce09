"""Checks on what the agent did, as its trace records it."""
