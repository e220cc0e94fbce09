"""Deciding a leaf with a model."""
