"""Renders the prompts. Every "<" in a value is escaped, so no page can close or forge one of our tags."""

from gta_grader.judges.prompts import escape
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.templates import Templates
from gta_grader.web.operator.actions import quoted

TEMPLATES = Templates("gta_grader.web.operator", {"quoted": quoted}, finalize=escape)


def render(template: str, **values: object) -> str:
    return redact(TEMPLATES.render(template, **values))
