"""What the commands do, for Python. The package's top level offers each on first use."""
