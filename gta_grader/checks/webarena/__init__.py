"""WebArena's three evaluators, with their faults corrected."""
