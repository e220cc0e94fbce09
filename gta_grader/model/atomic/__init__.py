"""GTA-Atomic's steps, and its metrics as they should be. `published/gta_atomic.py` has them as they were."""
