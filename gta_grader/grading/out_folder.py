"""The files of OUT. Each is replaced whole or not at all."""

import os
from array import array
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

from pydantic import TypeAdapter, ValidationError

from gta_grader.evidence.inputs import OUT_PARTS
from gta_grader.model import InputError
from gta_grader.model.results import Summary, TaskResult

RESULT = TypeAdapter(TaskResult)
_SUMMARY = TypeAdapter(Summary)


class OutFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results = path / "results.jsonl"
        self.assisted = path / "assisted.jsonl"
        self.summary = path / "summary.json"
        self.report = path / "report.html"
        self.store = path / "store.sqlite"

    def parts(self) -> list[Path]:
        """All that jobs write here, for an OUT that also holds the user's own files."""
        return [self.path / part for part in OUT_PARTS]

    def read_results(self) -> Iterator[TaskResult]:
        number = 0
        try:
            with self.results.open("rb") as lines:
                for number, line in enumerate(lines, start=1):  # noqa: B007
                    if line.strip():
                        yield RESULT.validate_json(line)
        except (OSError, ValidationError) as error:
            raise _unreadable(f"{self.results}:{number}" if number else str(self.results), error) from None

    def read_summary(self) -> Summary:
        try:
            return _SUMMARY.validate_json(self.summary.read_bytes())
        except (OSError, ValidationError) as error:
            raise _unreadable(str(self.summary), error) from None

    def write_summary(self, summary: Summary) -> None:
        with replacing(self.summary) as file:
            file.write(_SUMMARY.dump_json(summary, indent=2) + b"\n")


class ResultSpool:
    """Takes results as tasks finish and writes them in the order of the rubric, holding none in memory."""

    def __init__(self, out: OutFolder, count: int) -> None:
        self._out = out
        self._file = TemporaryFile(dir=out.path)  # noqa: SIM115
        self._offsets = array("Q", [0]) * count
        # By position: where a task's later rounds start, and their length.
        self._later: dict[int, tuple[int, int]] = {}

    def add(self, position: int, rounds: Sequence[TaskResult]) -> None:
        first, *later = (RESULT.dump_json(result) + b"\n" for result in rounds)
        self._offsets[position] = self._file.tell()
        self._file.write(first)
        if later:
            self._later[position] = (self._file.tell(), self._file.write(b"".join(later)))

    def publish(self) -> None:
        """What described the earlier results goes first, so that a job that stops here leaves no mix of two."""
        described = (self._out.summary, self._out.report, self._out.assisted)
        for path in (self._out.results, *described):
            for draft in self._out.path.glob(f".{path.name}.[0-9]*"):  # Left by a job that was killed.
                draft.unlink()
        with replacing(self._out.results) as file:
            for offset in self._offsets:
                self._file.seek(offset)
                file.write(self._file.readline())
            file.flush()
            for path in described:
                path.unlink(missing_ok=True)
        if self._later:
            with replacing(self._out.assisted) as file:
                for _, (offset, length) in sorted(self._later.items()):
                    self._file.seek(offset)
                    file.write(self._file.read(length))

    def close(self) -> None:
        self._file.close()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _unreadable(where: str, error: OSError | ValidationError) -> InputError:
    if isinstance(error, OSError):
        return InputError(f"{where}: {error.strerror}; give the --out folder of a finished grading")
    first = error.errors()[0]
    if first["loc"] == ("format",):
        return InputError(f"{where}: has format {first['input']}, from a newer gta-grader; upgrade to open it")
    return InputError(f"{where}: {'.'.join(map(str, first['loc']))}: {first['msg']}")
