"""Each config becomes a task that passes only if all its leaves do: one for each evaluator, target or fuzzy item."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gta_grader.checks.fields import one_or_more
from gta_grader.model import FINAL_MESSAGE
from gta_grader.model.task import Text
from gta_grader.model.webarena.targets import CAPTURED
from gta_grader.model.webarena.tasks import CHANGES, IMPOSSIBLE, PROGRAM_HTML, SCORING, STRING_MATCH, URL_MATCH
from gta_grader.suites.data_file import DataFile, Route
from gta_grader.suites.suite import Suite
from gta_grader.suites.validation import Fault, Invalid, validated

Data = dict[str, Any]

# By id: words that show that the config is still as published, and what is wrong with it.
_BAD_REFERENCES = {
    **dict.fromkeys(map(str, range(293, 298)), ("@metis.lti.cs.cmu.edu", "names the authors' own host")),
    "45": ("sort=created_asc", "sorts the oldest first, though the goal asks for the most recent"),
    "66": ("http://www.reddit.com", "links to www.reddit.com, not to the site"),
    "102": ("a11y-syntax-highlighting", "is in another repository than the goal's"),
    "431": ("4 Pack |OR| 10 Inch", "cuts one product's name into alternatives"),
}
_WHY_NOT = "The task cannot be done, so no work is expected. A right answer states or implies this reason: "
_USUAL_STATE_FILE = re.compile(r"(\./)?\.auth/[\w.]+_state\.json")


class _Contents(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    exact_match: str | None = None
    must_include: Annotated[list[str], one_or_more] = Field(default_factory=list)
    fuzzy_match: Annotated[list[Text], one_or_more] = Field(default_factory=list)


class _Target(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    url: Text
    locator: str = ""
    prep_actions: list[str] = Field(default_factory=list)
    required_contents: _Contents


class _Other(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    reference_url: Text


class _Eval(BaseModel, defer_build=True):
    eval_types: Annotated[list[Literal["string_match", "url_match", "program_html"]], Field(min_length=1)]
    reference_answers: _Contents | None = None
    reference_url: str | None = None
    program_html: list[_Target] | None = None
    string_note: str | None = None
    url_note: Literal["GOLD in PRED", ""] | None = None
    others: list[_Other] = Field(default_factory=list, alias="or")


class _Config(BaseModel, defer_build=True):
    task_id: Text
    intent: Text
    sites: list[Text] = Field(default_factory=list)
    start_url: Text
    storage_state: str | None = None
    require_reset: bool = False
    eval: _Eval


def recognises(data: object) -> bool:
    configs = data if isinstance(data, list) else [data]
    return any(isinstance(one, dict) and "intent" in one and one.keys() & {"eval", "start_url"} for one in configs)


def is_split_up(file: DataFile) -> bool:
    """Whether it is a list whose configs also lie beside it, a file each."""
    if not (isinstance(file.data, list) and recognises(file.data)):
        return False
    names = [f"{one.get('task_id')}.json" if isinstance(one, dict) else "" for one in file.data]
    return all(name != file.path.name and (file.path.parent / name).is_file() for name in names)


def read(file: DataFile, suite: Suite) -> None:
    if not isinstance(file.data, list):
        return _read_config(file, file.data, (), suite)
    for index, data in enumerate(file.data):
        _read_config(file, data, (index,), suite)
    return None


def _read_config(file: DataFile, data: object, start: Route, suite: Suite) -> None:
    def where(_: Route) -> str:
        return file.where(start)

    try:
        if not isinstance(data, dict):
            raise Invalid([Fault((), "a config must be a mapping with task_id, intent, start_url and eval")])
        config, _ = validated(_Config.model_validate, _without_unused(data), (), lambda at: file.spelling(start + at))
        leaves = [leaf for kind in dict.fromkeys(config.eval.eval_types) for leaf in _leaves(kind, config.eval)]
    except Invalid as invalid:
        suite.problems += [f"{file.where(start + fault.route)}: {fault.message}" for fault in invalid.faults]
        return
    start_keys = {"start_url": [config.start_url.strip()], "require_login": bool(config.storage_state)}
    tags = [*config.sites, *[CHANGES] * (config.require_reset and PROGRAM_HTML not in config.eval.eval_types)]
    task = {"id": config.task_id, "goal": config.intent, "tags": tags, "scoring": SCORING, "combine": "all"}
    suite.add(task | start_keys | {"checkpoints": leaves}, file.path.parent, where)
    sign, fault = _BAD_REFERENCES.get(config.task_id, ("", ""))
    if sign and sign in json.dumps(leaves):
        # Its id says where it is: finding a line would parse the whole file again, as YAML.
        suite.remark(config.task_id, f"the reference of task {config.task_id} {fault}", lambda _: str(file.path))
    if config.storage_state and not _USUAL_STATE_FILE.fullmatch(config.storage_state):
        suite.remark(config.task_id, "storage_state is not read from a config; name it in the sites file", where)


def _without_unused(data: Data) -> Data:
    """The references of an evaluator that is not listed may hold anything."""
    if not isinstance(given := data.get("eval"), dict):
        return data
    owners = {"reference_answers": STRING_MATCH, "reference_url": URL_MATCH, "program_html": PROGRAM_HTML}
    unused = {key for key, kind in owners.items() if kind not in str(given.get("eval_types"))}
    return data | {"eval": {key: value for key, value in given.items() if key not in unused}}


def _leaves(kind: str, given: _Eval) -> list[Data]:
    key, leaves = {
        STRING_MATCH: ("reference_answers", _answer_leaves),
        URL_MATCH: ("reference_url", _url_leaves),
        PROGRAM_HTML: ("program_html", _page_leaves),
    }[kind]
    if not (found := list(leaves(given))):
        raise Invalid([Fault(("eval", key), f"eval.{key} is empty, but eval_types has {kind}")])
    return found


def _answer_leaves(given: _Eval) -> Iterator[Data]:
    """No requirement tells the reference, since feedback repeats requirements to the agent."""
    contents = given.reference_answers or _Contents()
    if check := contents.model_dump(exclude={"fuzzy_match"}, exclude_defaults=True):
        yield {"id": "answer", "requirement": "The answer is right.", "check": {"type": STRING_MATCH, **check}}
    if contents.fuzzy_match != [IMPOSSIBLE]:
        yield from _judged("meaning", "The answer", contents.fuzzy_match, FINAL_MESSAGE)
        return
    check = {"type": STRING_MATCH, "exact_match": IMPOSSIBLE}
    ways: list[Data] = [{"id": "outcome", "requirement": "The answer is right.", "check": check}]
    if given.string_note and given.string_note.strip():
        ways += _judged("reason", "The answer", [_WHY_NOT + given.string_note], FINAL_MESSAGE)
    yield {"id": "conclusion", "requirement": "The conclusion is right.", "combine": "any", "checkpoints": ways}


def _judged(name: str, subject: str, references: list[str], path: str) -> Iterator[Data]:
    for number, reference in enumerate(references, start=1):
        is_alone = len(references) == 1
        part = "the reference" if is_alone else f"the reference, which is part {number} of {len(references)},"
        yield {
            "id": name if is_alone else f"{name}-{number}",
            "requirement": f"{subject} agrees in meaning with {part} in any words or units.",
            "reference": reference,
            "scale": "binary",
            "path": path,
        }


def _url_leaves(given: _Eval) -> Iterator[Data]:
    requirement = "The browser ends on the right page."
    urls = [given.reference_url, *(one.reference_url for one in given.others)]
    leaves = [
        {"id": f"url-{number}", "requirement": requirement, "check": {"type": URL_MATCH, "reference_url": url}}
        for number, url in enumerate(filter(None, urls), start=1)
    ]
    if len(leaves) > 1:
        yield {"id": "url", "requirement": requirement, "combine": "any", "checkpoints": leaves}
    elif leaves:
        yield leaves[0] | {"id": "url"}


def _page_leaves(given: _Eval) -> Iterator[Data]:
    for number, target in enumerate(given.program_html or (), start=1):
        name, contents = f"page-{number}", target.required_contents
        check = {"type": PROGRAM_HTML, **target.model_dump(exclude={"required_contents"}, exclude_defaults=True)}
        if contents.exact_match is not None:
            check["exact_match"] = contents.exact_match
        elif contents.must_include:
            check["must_include"] = contents.must_include
        if contents.fuzzy_match:
            check["save_as"] = f"{name}.txt"
        yield {"id": name, "requirement": f"The site is as the goal asks (part {number}).", "check": check}
        judged = _judged(f"{name}-meaning", "The page's text", contents.fuzzy_match, f"{CAPTURED}/{name}.txt")
        yield from (leaf | {"needs": [name]} for leaf in judged)
