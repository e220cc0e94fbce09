"""A verifier for Harbor that grades on the host, so that the container needs neither the grader nor a key."""

import asyncio
import shlex
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harbor.models.verifier.result import VerifierResult
from harbor.verifier.base import BaseVerifier

from gta_grader.integrations.core import Scorer
from gta_grader.integrations.rewards import clear_rewards, trial_work, write_anew, write_rewards
from gta_grader.model import CannotGrade

_HARBORS_OWN = signature(BaseVerifier.__init__).parameters.keys()


class Checkpoints(BaseVerifier):  # type: ignore[misc, unused-ignore]
    """`rubrics` is by default the task's `tests/rubric.yaml`, and `files` the container's working directory."""

    def __init__(self, *, rubrics: str | None = None, files: str | None = None, **arguments: Any) -> None:
        self._options = {name: arguments.pop(name) for name in arguments.keys() - _HARBORS_OWN}
        super().__init__(**arguments)
        self._rubrics, self._files = rubrics, files

    async def verify(self) -> VerifierResult:
        clear_rewards(self.trial_paths.verifier_dir)
        scorer = await asyncio.to_thread(Scorer, self._rubrics or self._own_rubric(), **self._options)
        name = self.step_name if self.step_name in scorer.tasks else self.task.short_name
        with TemporaryDirectory(prefix="gta-grader-") as folder:
            await self._download(Path(folder))
            result = await scorer.agrade(trial_work(Path(folder), self.trial_paths.agent_dir), name)
        write_anew(self.trial_paths.test_stdout_path, repr(result))
        return VerifierResult(rewards=write_rewards(self.trial_paths.verifier_dir, result))

    def _own_rubric(self) -> Path:
        paths = self.task.paths
        of_step = Path(paths.step_tests_dir(self.step_name), "rubric.yaml") if self.step_name else None
        return of_step if of_step and of_step.exists() else Path(paths.tests_dir, "rubric.yaml")

    async def _download(self, target: Path) -> None:
        """A folder that the agent never made holds no files."""
        quoted = shlex.quote(self._files or ".")
        found = await self.environment.exec(f"if [ -d {quoted} ]; then cd -- {quoted} && pwd; fi")
        source = (found.stdout or "").strip().rpartition("\n")[2]
        if found.return_code:
            raise CannotGrade(f"could not open the container's {quoted}: {found.stderr or found.stdout}")
        if source == "/":
            raise CannotGrade("the working directory is /; name the deliverables' folder: --verifier-kwarg files=DIR")
        if source:
            await self.environment.download_dir(source, target)
