"""Checks that run the rubric author's code in the sandbox."""
