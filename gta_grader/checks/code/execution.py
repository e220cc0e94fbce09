"""What `command` and `python` share: steps that each run on a fresh copy of the work, in the sandbox."""

import os
import shutil
import sys
import sysconfig
import threading
from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field, PrivateAttr

from gta_grader.checks.base import RULES_VERSION, Check, Finding
from gta_grader.checks.code.imports import require_packages
from gta_grader.checks.each_file import listing, nothing_matches
from gta_grader.checks.fields import Figure, RubricPath, Text, digest_of, files_under
from gta_grader.evidence import Evidence
from gta_grader.model import FINAL_MESSAGE, BrokenDeliverable
from gta_grader.model.inputs import place_in_workspace
from gta_grader.runtime.sandbox import Outcome, Sandbox
from gta_grader.runtime.scratch import scratch_folder
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.watching import Limits
from gta_grader.runtime.workers import usable_cores

_TAIL_SIZE = 400
# A time limit is fair only to code that has a processor to itself.
_processors = threading.Semaphore(usable_cores())


class Step(NamedTuple):
    name: str
    command: Sequence[str]
    # The step's credit, and what went wrong. Raises CannotGrade if that was not the agent's doing.
    assess: Callable[[Outcome], tuple[float, str]]
    stdin: bytes = b""


class Execution(Check):
    files: list[RubricPath] = Field(default_factory=list)
    # What is imported from the deliverables. Any other import must be installed.
    modules: list[Text] = Field(default_factory=list)
    seconds: Annotated[Figure, Field(gt=0, le=3_600)] = Limits().seconds
    memory_mb: Annotated[int, Field(ge=64)] = Limits().memory_mb

    _folder: Path = PrivateAttr()
    _allow_unsandboxed: bool = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        self._folder = Path((context or {}).get("folder", "")).absolute()
        self._allow_unsandboxed = (context or {}).get("allow_unsandboxed", False)

    @abstractmethod
    def steps(self) -> list[Step]: ...

    @property
    def authors_files(self) -> list[Path]:
        return self.files

    @property
    def delivered_modules(self) -> list[str]:
        named = [Path(self.path).stem, Path(self.path).parts[0]] if self.path and Path(self.path).parts else []
        return [name.partition(".")[0] for name in (*self.modules, *named)]

    def place_of(self, path: Path) -> str:
        """An author's file keeps its place relative to the rubric; one from outside that folder lies at the top."""
        path, folder = Path(os.path.normpath(path)), os.path.normpath(self._folder)
        return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name

    def fingerprint(self) -> str:
        # Installing a package changes the time of its folder, and may change the outcome.
        packages = Path(sysconfig.get_path("purelib"))
        python = sys.version, packages.exists() and packages.stat().st_mtime_ns
        return f"{RULES_VERSION} {digest_of(self.authors_files)} {python}"

    def run(self, evidence: Evidence) -> Finding:
        steps = self.steps()
        expected = f"{listing([step.name for step in steps])} to succeed"
        if not evidence.select(self.path):
            return Finding(credit=False, expected=expected, observed=nothing_matches(self.path, evidence))
        credits, failures = [], []
        for step in steps:
            outcome = self._perform(step, evidence)
            if outcome.limit:
                observed = f"{step.name} passed the limit of {outcome.limit}"
                return Finding(credit=False, expected=expected, observed=observed)
            credit, fault = step.assess(outcome)
            credits.append(credit)
            if credit < 1:
                output = f"{outcome.stdout}\n{outcome.stderr}"
                require_packages(output, evidence, self.delivered_modules, are_all=bool(self.modules))
                failures.append(f"{step.name}: {redact(fault)}")
        observed = f"{len(steps) - len(failures)} of {len(steps)} succeeded. {listing(failures, '; ')}".strip()
        return Finding(credit=sum(credits) / len(steps), expected=expected, observed=observed)

    def _perform(self, step: Step, evidence: Evidence) -> Outcome:
        with _processors, scratch_folder() as folder:
            self._copy(evidence, folder)
            return Sandbox(
                folder=folder,
                limits=Limits(seconds=self.seconds, memory_mb=self.memory_mb),
                read_only=[self.place_of(path) for path in self.authors_files],
                allow_unsandboxed=self._allow_unsandboxed,
            ).run(step.command, step.stdin)

    def _copy(self, evidence: Evidence, folder: Path) -> None:
        """The author's files win over deliverables of the same name, and those over inputs."""
        copies = {place_in_workspace(one.name, evidence.task): one.source.path for one in evidence.inputs}
        copies |= evidence.submission.files
        for path in self.authors_files:
            place = Path(self.place_of(path))
            copies = {name: source for name, source in copies.items() if not Path(name).is_relative_to(place)}
            copies |= {str(place / file.relative_to(path)): file for file in files_under(path)}
        for name, source in copies.items():
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, folder / name)
            except (FileExistsError, IsADirectoryError, NotADirectoryError):
                raise BrokenDeliverable(f"a deliverable takes the place of {name} or of its folder") from None
            (folder / name).chmod(0o755)  # Archives and uploads lose this, through no fault of the agent.
        if evidence.final and FINAL_MESSAGE not in copies and not (folder / FINAL_MESSAGE).exists():
            (folder / FINAL_MESSAGE).write_text(evidence.submission.final_message, "utf-8", "replace")


def last_output(outcome: Outcome) -> str:
    text = redact(f"{outcome.stdout.strip()}\n{outcome.stderr.strip()}".strip())
    return f"exit status {outcome.status}" + (f", after {text[-_TAIL_SIZE:]!r}" if text else "")
