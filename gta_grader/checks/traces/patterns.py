"""A call as a rubric describes it, and whether a recorded call is one."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from gta_grader.checks.fields import Text
from gta_grader.evidence import Evidence, limits
from gta_grader.model.trace import Call
from gta_grader.runtime.secrets import REDACTED
from gta_grader.traces.cleaning import CLIPPED, fingerprint

# None where the trace does not hold enough to say.
Answer = bool | None
_START_SECONDS = 5
_CALLS_A_SECOND = 1_000


class CallPattern(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    tool: Text
    arguments: dict[str, Any] | str | None = None
    match: Literal["subset", "exact"] = "subset"
    rules: Annotated[dict[str, Any] | None, Field(alias="schema")] = None
    outcome: Literal["ok", "error"] | None = None

    @field_validator("arguments")
    @classmethod
    def _as_json(cls, arguments: object) -> Any:
        # YAML has dates, which a call can only hold as text.
        return json.loads(json.dumps(arguments, default=str))

    @field_validator("rules", mode="before")
    @classmethod
    def _is_usable(cls, schema: object, info: ValidationInfo) -> object:
        from gta_grader.checks.json.schema import JsonSchema

        return JsonSchema.model_validate({"type": "json_schema", "schema": schema}, context=info.context).rules

    @model_validator(mode="after")
    def _has_what_it_matches(self) -> Self:
        if self.match == "exact" and self.arguments is None:
            raise ValueError("`match: exact` needs `arguments`")
        return self

    @property
    def description(self) -> str:
        parts = (
            self.tool,
            "exactly" if self.match == "exact" else "",
            "" if self.arguments is None else json.dumps(self.arguments, ensure_ascii=False),
            "with arguments that fit the schema" if self.rules else "",
            f"-> {self.outcome}" if self.outcome else "",
        )
        return " ".join(filter(None, parts))

    def search(self, calls: Sequence[Call], evidence: Evidence) -> dict[int, Answer]:
        """The places of the calls that match (True) or may (None), in order."""
        found = {index: self._answer(call) for index, call in enumerate(calls) if is_named(call.tool, self.tool)}
        found = {index: answer for index, answer in found.items() if answer is not False}
        if self.rules and found:
            fits = self._fit(self.rules, [calls[index].arguments_json for index in found], evidence)
            found = {
                index: _all(found[index], _trusted(fit, calls[index])) for index, fit in zip(found, fits, strict=True)
            }
        return {index: answer for index, answer in found.items() if answer is not False}

    def _answer(self, call: Call) -> Answer:
        ending = True if self.outcome is None else None if call.outcome == "unknown" else call.outcome == self.outcome
        if self.arguments is None or (self.arguments == {} and self.match == "subset"):
            return ending
        seen = call.arguments
        return _all(ending, None if seen is None else self._same(self.arguments, seen, call))

    def _same(self, wanted: Any, seen: Any, call: Call) -> Answer:
        if isinstance(seen, str) and (call.altered or call.clipped) and (REDACTED in seen or CLIPPED in seen):
            # A fingerprint can show that a whole value is the same, but not that it holds a part.
            return fingerprint(wanted) in call.altered or (None if isinstance(wanted, dict | list) else False)
        if isinstance(wanted, str) and not isinstance(seen, str):
            wanted = _spelled_by(wanted)
        if isinstance(wanted, dict) and isinstance(seen, dict):
            has_keys = wanted.keys() == seen.keys() if self.match == "exact" else wanted.keys() <= seen.keys()
            return has_keys and _all(*(self._same(value, seen[key], call) for key, value in wanted.items()))
        if isinstance(wanted, list) and isinstance(seen, list):
            pairs = zip(wanted, seen, strict=False)
            return len(wanted) == len(seen) and _all(*(self._same(one, other, call) for one, other in pairs))
        # To Python, True is 1.
        return bool(wanted == seen) and isinstance(wanted, bool) == isinstance(seen, bool)

    @staticmethod
    def _fit(schema: dict[str, Any], texts: list[str], evidence: Evidence) -> list[bool]:
        from gta_grader.checks.json.schema import may_be_slow

        if not may_be_slow(schema):
            return fit_schema(schema, texts)
        # A pattern in the schema may never finish on an agent's text, and only the end of a process can stop it.
        seconds = limits.PATTERN_SECONDS + _START_SECONDS + len(texts) // _CALLS_A_SECOND
        fits: list[bool] = evidence.library.workers.call(f"{__name__}:fit_schema", schema, texts, seconds=seconds)
        return fits


def _spelled_by(text: str) -> Any:
    """A cell of `cases` is always text, so text stands for the JSON value that it spells. A sheet writes `TRUE`."""
    try:
        value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
    except ValueError:
        return text
    return text if isinstance(value, str) else value


def is_named(tool: str, pattern: str) -> bool:
    return tool == pattern or ("*" in pattern and fnmatchcase(tool, pattern))


def fit_schema(schema: dict[str, Any], texts: list[str]) -> list[bool]:
    from gta_grader.checks.json.schema import validate

    # Arguments that were not valid JSON are text, which `required` and `properties` would let through.
    takes_text = schema.get("type") == "string"
    values = map(json.loads, texts)
    return [(takes_text or not isinstance(value, str)) and bool(validate(schema, value).credit) for value in values]


def _trusted(fits: bool, call: Call) -> Answer:
    is_lacking = call.arguments_json == "null" or call.clipped or (not fits and call.altered)
    return None if is_lacking else fits


def _all(*answers: Answer) -> Answer:
    return False if False in answers else None if None in answers else True
