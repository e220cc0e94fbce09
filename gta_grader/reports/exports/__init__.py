"""Results in the formats of other tools. Each writer reads the tasks one at a time."""
