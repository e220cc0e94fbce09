"""A tree search over web pages, guided by a checklist of checkpoints. docs/operator.md describes it."""
