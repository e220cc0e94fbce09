"""A form as `state.json` holds it."""

from dataclasses import dataclass, field

SCORING = "turkingbench"
# The type of a field's check.
FIELD = "form_field"
# The kind of a field that scripts may make, until a browser has seen it.
UNKNOWN = "unknown"

# A list for checkboxes.
Value = str | list[str]


@dataclass(frozen=True, slots=True)
class Field:
    """A field of the untouched page. A group of radio buttons or checkboxes is one."""

    # `textarea`, `select` or the input's type.
    kind: str
    initial: Value = ""
    # Whether any of its elements is displayed, and whether the first is.
    shown: bool = True
    first_shown: bool = True


@dataclass(slots=True, kw_only=True)
class FormState:
    url: str = ""
    # The values at the end. A field that is absent keeps its initial value.
    fields: dict[str, Value] = field(default_factory=dict)
    # These two are None where no browser looked, as in a plain file of answers.
    untouched: dict[str, Field] | None = None
    shown_at_end: list[str] | None = None
    # The scripts of the untouched page that did not load, and whether that visibly broke it, so that fields are absent.
    missing_scripts: list[str] = field(default_factory=list)
    broken_at_load: bool = False
    # How a missing script broke the page, then or later, so that fields may be stuck.
    impaired: str | None = None
    missing_pictures: list[str] = field(default_factory=list)


def as_list(value: Value) -> list[str]:
    return [one for one in (value.split("|") if isinstance(value, str) else value) if one]


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else "|".join(value)
