"""The built-in agents and environments, each as `module:Class` within this package, imported on first use."""

AGENTS = {
    "command": "command:Command",
    "openclaw": "openclaw:OpenClaw",
    "react": "react:React",
    "oracle": "web_agents:Oracle",
    "nothing": "web_agents:Nothing",
    "random": "web_agents:Chance",
    "replay": "web_agents:Replay",
    "form": "web_agents:FormFiller",
    "operator": "operator:Operator",
}

# By the `scoring` of the tasks that are played in it. A native rubric that checks a live site counts as WebArena's.
ENVIRONMENTS: dict[str, str] = {"turkingbench": "web_agents:FormPages", "webarena": "sites:LiveSites"}
