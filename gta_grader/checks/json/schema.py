"""JSON that fits a schema."""

import json
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from jsonschema import Draft202012Validator, FormatChecker, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from pydantic import Field, ValidationInfo, field_validator
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from gta_grader.checks.base import RULES_VERSION
from gta_grader.checks.each_file import EXCERPT_SIZE, FileCheck, Sighting
from gta_grader.checks.fields import rubric_folder
from gta_grader.checks.json.data import load_json, within_time
from gta_grader.evidence import Evidence, Exhibit
from gta_grader.evidence.decoding import decode
from gta_grader.model import CannotGrade

if TYPE_CHECKING:
    from referencing._core import Resolver

# Those that jsonschema checks with no further package, so that every machine gives the same result.
_FORMATS = ("date", "email", "ipv4", "ipv6", "uuid")
# Keywords whose cost can grow faster than the data.
_SLOW_KEYWORDS = ('"pattern"', '"patternProperties"', '"uniqueItems"')
_ERRORS_WEIGHED = 100


class JsonSchema(FileCheck):
    reads_text: ClassVar[bool] = False

    rules: Annotated[dict[str, Any], Field(alias="schema")]

    @field_validator("rules", mode="before")
    @classmethod
    def _from_file(cls, schema: object, info: ValidationInfo) -> object:
        if not isinstance(schema, str):
            return schema
        path = rubric_folder(info) / schema
        try:
            return json.loads(decode(path.read_bytes()))
        except (OSError, ValueError) as error:
            raise ValueError(f"{path} cannot be read as JSON: {error}") from None

    @field_validator("rules")
    @classmethod
    def _is_usable(cls, written: dict[str, Any]) -> dict[str, Any]:
        # YAML has dates and numeric keys, which JSON can only hold as text.
        schema: dict[str, Any] = json.loads(json.dumps(written, default=str))
        dialect = _dialect(schema)
        try:
            dialect.check_schema(schema)
        except SchemaError as error:
            raise ValueError(f"is not a valid schema at {error.json_path}: {error.message}") from None
        if not schema.keys() & dialect.VALIDATORS.keys():
            raise ValueError("has no keyword that constrains the data, such as `type` or `required`")
        root = Resource.from_contents(schema, default_specification=DRAFT202012)
        _resolve_references(root, Registry().resolver_with_root(root))
        return schema

    @property
    def expected(self) -> str:
        return "JSON that fits the schema"

    def fingerprint(self) -> str | None:
        return RULES_VERSION + json.dumps(self.rules) if may_be_slow(self.rules) else None

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        data = load_json(exhibit)
        if not may_be_slow(self.rules):
            return validate(self.rules, data)
        return within_time(validate, self.rules, data, exhibit, evidence)


def may_be_slow(schema: dict[str, Any]) -> bool:
    return any(keyword in json.dumps(schema) for keyword in _SLOW_KEYWORDS)


def validate(schema: dict[str, Any], data: Any) -> Sighting:
    # An empty registry has no way to fetch.
    validator = _dialect(schema)(schema, registry=Registry(), format_checker=FormatChecker(_FORMATS))
    try:
        error = best_match(islice(validator.iter_errors(data), _ERRORS_WEIGHED))
    except OverflowError:  # From `multipleOf`.
        raise CannotGrade("a number in the JSON is past the limit of a float, 1e308") from None
    if error is None:
        return Sighting(True, "fits the schema")
    # The message opens with the whole value, and ends with the cause.
    message = error.message if len(error.message) <= EXCERPT_SIZE else f"…{error.message[-EXCERPT_SIZE:]}"
    return Sighting(False, message, error.json_path, is_near=True)


def _dialect(schema: dict[str, Any]) -> type[Validator]:
    if not isinstance(schema.get("$schema", ""), str):
        raise ValueError("`$schema` must be text")
    return validator_for(schema, default=Draft202012Validator)


def _resolve_references(resource: Resource[Any], resolver: "Resolver[Any]") -> None:
    for keyword in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and (target := resource.contents.get(keyword)):
            try:
                resolver.lookup(str(target))
            except (Unresolvable, TypeError, ValueError):  # A pointer may lead into a number or a text.
                raise ValueError(f"{keyword} {target!r} is not within the schema, and nothing is fetched") from None
    for child in resource.subresources():
        _resolve_references(child, resolver.in_subresource(child))
