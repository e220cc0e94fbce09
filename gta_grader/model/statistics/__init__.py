"""Intervals and tests with the task as the sampling unit. Pure arithmetic, light enough for every grading."""
