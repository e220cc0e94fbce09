"""Logs to tool calls. The readers, in `traces.reading`, are imported only when there is a file to read."""

from gta_grader.traces.submitted import effort_of, trace_of
from gta_grader.traces.timeline import render

__all__ = ["effort_of", "render", "trace_of"]
