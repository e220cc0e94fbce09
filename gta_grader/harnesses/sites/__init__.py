"""Live sites around any agent: reset and logged in before its turn, and captured after it."""

from gta_grader.harnesses.sites.environment import LiveSites

__all__ = ["LiveSites"]
