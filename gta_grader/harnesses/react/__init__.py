"""The baseline tool agent, for any OpenAI-compatible model."""

from gta_grader.harnesses.react.agent import React

__all__ = ["React"]
