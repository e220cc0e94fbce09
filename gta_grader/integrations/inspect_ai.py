"""A scorer for Inspect AI, and rubrics as its data set."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inspect_ai.dataset import Sample
from inspect_ai.log import transcript
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import SandboxEnvironment, sandbox

# Inspect loads this module in every run, so the grader is imported only when a scorer is made.
if TYPE_CHECKING:
    from gta_grader.integrations.core import Paths, Work

# A folder that the agent never made holds no files, which is its failure and not ours. A link counts only if it leads
# to a file within the folder.
_LIST = r"""
[ -d "$1" ] || exit 0
cd -P -- "$1" && shift || exit 1
is_within='case $(readlink -f "$1") in "$2"/*) [ -f "$1" ] ;; *) false ;; esac'
find . \( "$@" \) -prune -o \( -type f -o -type l -exec sh -c "$is_within" sh {} "$PWD" \; \) -print0
"""
_LIST_SECONDS = 120


@scorer(metrics=[mean(), stderr()])
def checkpoints(
    rubrics: str | list[str],
    files: str | None = None,
    judge: str | list[str] | None = None,
    cache: str | None = None,
    options: dict[str, Any] | None = None,
) -> Scorer:
    """Scores each sample from 0 to 1 against the task that has its id.

    `files` is the sandbox's folder of deliverables; by default, its working directory. `options` are those of `grade`.
    """
    from dataclasses import asdict
    from tempfile import TemporaryDirectory

    from gta_grader.integrations import core
    from gta_grader.model import CannotGrade

    grader = core.Scorer(rubrics, judge=judge, cache=cache, **options or {})

    async def score(state: TaskState, target: Target) -> Score:
        answer = state.output.completion
        with TemporaryDirectory(prefix="gta-grader-") as folder:
            try:
                work = await _collect(state, files, Path(folder))
            except CannotGrade as fault:
                return Score.unscored(reason="scoring_failed", answer=answer, explanation=str(fault))
            result = await grader.agrade(work, state.sample_id)
        facts = {name: value for name, value in asdict(result).items() if name not in ("run", "trial", "round")}
        explanation = "\n".join(f"    {line}" for line in repr(result).split("\n"))  # The viewer reads Markdown.
        if result.score is None:
            reason = "excluded" if result.is_left_out else "grader_failed"
            return Score.unscored(reason=reason, answer=answer, explanation=explanation, metadata=facts)
        return Score(value=core.reward_of(result), answer=answer, explanation=explanation, metadata=facts)

    return score


def samples(rubrics: "Paths") -> list[Sample]:
    """A sample for each task, with its goal as the input and its input files for the sandbox."""
    from gta_grader.api.common import as_paths
    from gta_grader.evidence.inputs import input_files
    from gta_grader.integrations.core import load_once

    found = []
    for task in load_once(tuple(path.resolve() for path in as_paths(rubrics))).tasks.values():
        files = {_within(name): str(path.resolve()) for name, path in input_files(task).items()}
        found.append(Sample(task.goal, id=task.id, files=files or None, metadata={"tags": list(task.tags)}))
    return found


def _within(name: str) -> str:
    """An input from above the rubric's folder must still land in the working directory."""
    path = Path(name)
    return path.name if path.is_absolute() or ".." in path.parts else name


async def _collect(state: TaskState, files: str | None, folder: Path) -> "Work":
    from gta_grader.integrations.core import Work
    from gta_grader.model import CannotGrade, describe
    from gta_grader.runtime.secrets import redact

    kinds = [event.event for event in transcript().events]
    (folder / "trace.json").write_text(json.dumps(_as_log(state, kinds.count("tool"))), encoding="utf-8")
    (folder / "files").mkdir()
    skipped = []
    try:
        box = sandbox()
    except ProcessLookupError:
        if files is not None or "sandbox" in kinds:
            raise CannotGrade(
                "the deliverables were in a sandbox, which can be read only while the sample runs"
            ) from None
    else:
        try:
            skipped = await _copy(box, files or ".", folder / "files")
        except Exception as fault:  # Each provider has errors of its own.
            raise CannotGrade(redact(f"could not copy the deliverables from the sandbox: {describe(fault)}")) from fault
    return Work(final=state.output.completion, files=folder / "files", trace=folder / "trace.json", skipped=skipped)


def _as_log(state: TaskState, calls: int) -> dict[str, Any]:
    """As much of a log as a trace is read from. The events show whether the messages have lost calls."""
    messages = [message.model_dump(mode="json", exclude_none=True) for message in state.messages]
    return {"eval": {}, "samples": [{"messages": messages, "events": [{"event": "tool"}] * calls}]}


async def _copy(box: SandboxEnvironment, source: str, target: Path) -> list[str]:
    """Returns what it left out, and why."""
    from gta_grader.evidence import limits
    from gta_grader.model import CannotGrade
    from gta_grader.suites.folders import CLUTTER, MAX_FILES

    clutter = [word for name in sorted(CLUTTER) for word in ("-o", "-name", name)][1:]
    listing = await box.exec(["sh", "-c", _LIST, "sh", source, *clutter], timeout=_LIST_SECONDS)
    if not listing.success:
        raise CannotGrade(listing.stderr.strip()[:300] or f"find exited with {listing.returncode}")
    names = [name.removeprefix("./") for name in listing.stdout.split("\0") if name]
    limits.check(len(names), MAX_FILES, "files in a submission")
    skipped, size = [], 0
    for name in names:
        if "\ufffd" in name or _within(name) != name:
            skipped.append(f"{name}: a name that cannot be copied")
            continue
        content = await box.read_file(f"{source}/{name}", text=False)
        limits.check(size := size + len(content), limits.ARCHIVE_BYTES, "bytes of deliverables")
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
    return skipped
