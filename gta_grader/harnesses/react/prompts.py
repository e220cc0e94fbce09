"""What the agent tells its model."""

from gta_grader.runtime.templates import Templates

prompts = Templates("gta_grader.harnesses.react")
