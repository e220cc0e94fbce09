"""A form for an agent that brings its own browser, or none."""

import json
from urllib.parse import parse_qs

from pydantic import ValidationError

from gta_grader.web.form import Form, Reading
from gta_grader.web.server import Served, whole_page
from gta_grader.web.tabs import script


def reporting_page(form: Form) -> str:
    names = json.dumps(form.names).replace("<", "\\u003c")
    return whole_page(
        form.fragment, f"if (!window.gtaPage) {{\n{script('page.js')}}}\n({script('report.js')})({names});"
    )


def reported(served: Served, form: Form) -> Reading | None:
    """The values last posted, by the page or as a plain form. The agent can post anything, so nothing else counts."""
    if served.posted is None:
        return None
    kind, body = served.posted
    changes: dict[str, dict[str, object]] = {}
    if kind == "application/json":
        try:
            fields = Reading.model_validate_json(body).fields
        except ValidationError:
            return None
        changes = {one.name: {"value": one.value, "first_shown": one.first_shown} for one in fields}
    else:
        posted = parse_qs(body.decode(errors="replace"), keep_blank_values=True)
        for one in form.now.fields:
            if values := posted.get(one.name):
                changes[one.name] = {"value": values if one.kind == "checkbox" else values[-1], "first_shown": True}
    fields = [one.model_copy(update=changes.get(one.name)) for one in form.now.fields]
    return form.now.model_copy(update={"fields": fields})
