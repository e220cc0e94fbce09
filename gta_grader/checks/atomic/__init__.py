"""The checks of GTA-Atomic's steps and answers."""
