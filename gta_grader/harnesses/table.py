"""The built-in agents and environments, each as `module:Class` within this package, imported on first use."""

AGENTS = {
    "command": "command:Command",
}

# By the `scoring` of the tasks that are played in it.
ENVIRONMENTS: dict[str, str] = {}
