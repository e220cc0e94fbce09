"""Reads one submission from a folder, without following a link out of it."""

import os
from pathlib import Path

from gta_grader.evidence import limits
from gta_grader.evidence.decoding import decode
from gta_grader.model import FINAL_MESSAGE, Submission
from gta_grader.suites import predictions
from gta_grader.suites.atomic_steps import predicted_steps
from gta_grader.suites.turking.answers import read_state
from gta_grader.suites.webarena.endings import read_ending

MAX_FILES = 20_000
_DELIVERABLE_FOLDERS = ("files", "attachments")
_TRACE_SUFFIXES = (".json", ".jsonl", ".ndjson", ".sqlite", ".db", ".eval", ".txt", ".log")
CLUTTER = frozenset(
    {".git", "__pycache__", ".idea", ".vscode", "node_modules", ".venv", ".pytest_cache", ".ipynb_checkpoints"}
    | {".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", ".gitkeep", ".openclaw"}
)
# OpenClaw writes these into every workspace. One or two alone may be what a task asked for.
_OPENCLAW_FILES = frozenset(
    f"{name}.md" for name in ("AGENTS", "BOOTSTRAP", "HEARTBEAT", "IDENTITY", "SOUL", "TOOLS", "USER")
)


def read_folder(folder: Path) -> Submission:
    files, skipped = list_files(folder)
    own = {name.lower(): name for name in files if "/" not in name}
    final, state, run_info = (files.pop(own.get(name, ""), None) for name in (FINAL_MESSAGE, "state.json", "run.json"))
    logs = {
        name: files.pop(own[name]) for name in sorted(own) if _is_trace(name.removesuffix("-wal").removesuffix("-shm"))
    }
    trace = next((path for name, path in logs.items() if _is_trace(name)), None)
    if final:
        limits.check(final.stat().st_size, limits.TEXT_BYTES, "bytes of final message")
    message = decode(final.read_bytes()) if final else ""

    holder = next((name for name in _DELIVERABLE_FOLDERS if os.path.isdir(f"{folder}/{name}")), None)  # noqa: PTH112
    if (
        "prediction.json" in files
        and holder != "files"
        and (record := predictions.lone_record(files["prediction.json"]))
    ):
        message, trace, holder = predictions.final_message(record), files["prediction.json"], "attachments"
    # Beside `files/`, it is the record of a step-by-step run of GTA-Atomic.
    steps = (
        predictions.lone_record(files["prediction.json"]) if holder == "files" and "prediction.json" in files else None
    )
    if holder:
        files = {name.removeprefix(f"{holder}/"): path for name, path in files.items() if name.startswith(f"{holder}/")}
    elif len(_OPENCLAW_FILES & files.keys()) > 2:
        files = {name: path for name, path in files.items() if name not in _OPENCLAW_FILES}
    return Submission(
        final_message=message,
        files=files,
        trace=trace,
        state=state,
        form=read_state(state) if state else None,
        ending=read_ending(state, run_info, has_answer=bool(message.strip())),
        run_info=run_info,
        prediction=predicted_steps(steps) if steps else None,
        skipped=tuple(sorted(skipped)),
    )


def _is_trace(name: str) -> bool:
    return name.startswith("trace.") and name.endswith(_TRACE_SUFFIXES)


def list_files(root: Path) -> tuple[dict[str, Path], list[str]]:
    files: dict[str, Path] = {}
    skipped = []
    waiting = [(root, "")]
    while waiting:
        folder, prefix = waiting.pop()
        with os.scandir(folder) as entries:
            for entry in entries:
                # A name that is not valid UTF-8 could be neither shown nor stored.
                name = prefix + os.fsencode(entry.name).decode(errors="backslashreplace")
                if entry.name in CLUTTER or entry.name.startswith(("._", "~$", ".~lock.")):
                    continue
                if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root.resolve()):
                    skipped.append(f"{name}: a link that points outside the submission")
                elif entry.is_dir(follow_symlinks=False):
                    waiting.append((Path(entry), f"{name}/"))
                elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry):  # noqa: PTH113
                    files[name] = Path(entry)
                else:
                    skipped.append(f"{name}: not an ordinary file")
        limits.check(len(files), MAX_FILES, "files in a submission")
    return files, skipped
