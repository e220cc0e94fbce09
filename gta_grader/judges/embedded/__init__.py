"""A small pretrained model that looks for stated facts, with no key and no server."""

from gta_grader.judges.embedded.judge import EmbeddedJudge

__all__ = ["EmbeddedJudge"]
