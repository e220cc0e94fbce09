"""Forms that annotators filled in: what was read from one, and how it scores."""
