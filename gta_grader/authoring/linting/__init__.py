"""Finds what is wrong with a rubric, by reading it and by grading made-up submissions against it."""
