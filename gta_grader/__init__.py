"""Grades the deliverables of AI agents against trees of checkpoints."""
