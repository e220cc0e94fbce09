"""A form for an agent that brings its own browser, or none."""

import json
import threading
from urllib.parse import parse_qs

from pydantic import ValidationError

from gta_grader.model.forms.state import Value
from gta_grader.web.form import Control, Form, Reading
from gta_grader.web.server import whole_page
from gta_grader.web.tabs import script

_HOW = "Post the values URL-encoded, as in q1=2&boxes=a&boxes=b"


def reporting_page(form: Form) -> str:
    names = json.dumps(form.names).replace("<", "\\u003c")
    return whole_page(
        form.fragment, f"if (!window.gtaPage) {{\n{script('page.js')}}}\n({script('report.js')})({names});"
    )


class Posts:
    """The values posted, by the page or as plain forms. The agent can post anything, so nothing else counts."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._changes: dict[str, dict[str, object]] = {}
        self._lock = threading.Lock()

    def receive(self, kind: str, body: bytes) -> None:
        """Each adds to those before it. One that cannot be read is refused, so that the agent can try again."""
        if kind == "application/json":
            try:
                found = {one.name: (one.value, one.first_shown) for one in Reading.model_validate_json(body).fields}
            except ValidationError:
                raise ValueError(_HOW) from None
        else:
            posted = parse_qs(body.decode(errors="replace"), keep_blank_values=True)
            named = [one for one in self._form.now.fields if one.name in posted]
            if not (found := {one.name: (_value(one, posted[one.name]), True) for one in named}):
                raise ValueError(f"That names no field of the page. {_HOW}")
        with self._lock:
            self._changes |= {name: {"value": value, "first_shown": shown} for name, (value, shown) in found.items()}

    def reading(self) -> Reading | None:
        """None if nothing was posted."""
        now = self._form.now
        with self._lock:
            fields = [one.model_copy(update=self._changes.get(one.name)) for one in now.fields]
            return now.model_copy(update={"fields": fields}) if self._changes else None


def _value(field: Control, posted: list[str]) -> Value:
    return posted if field.kind == "checkbox" else "|".join(posted) if field.kind == "select" else posted[-1]
