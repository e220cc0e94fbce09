"""Has a chat model draft checkpoints, and keeps only what the goal and inputs bear out."""
