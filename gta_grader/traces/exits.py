"""A command that exited with a code other than 0 failed, whatever its harness says."""

import re
from functools import lru_cache

from gta_grader.traces.values import Record, first, mapping, parsed

# Only a tool that runs commands speaks of its own exit. Any other may be quoting a log.
_RUNS_COMMANDS = re.compile(
    r"(^|[\W_])(bash|sh|(power)?shell|terminal|exec(ute)?|commands?|cmd|apply_patch|write_stdin)($|[\W_])"
)
_CODE = re.compile(r"(-?\d{1,10})(?:\.0)?")
# Codex writes a few labelled lines above a command's output, and Claude Code one.
_HEADER = re.compile(r"(?:(?:Chunk ID|Wall time):.*\n){0,2}(?:Process exited with code|Exit code:?) (-?\d{1,10})\b")


def exit_code(record: Record) -> str | None:
    code = _CODE.fullmatch(str(first(record, "exit_code", "exitCode", "return_code", "returncode")))
    return code[1] if code else None


def exit_cause(code: str | None) -> str:
    """Why a command failed; empty if it did not, or if there is no code."""
    return "" if code in (None, "0") else f"exit code {code}"


def stated_exit(tool: str, result: str) -> str | None:
    """The code in the header of a command's result, or in its fields if it is JSON."""
    if not _runs_commands(tool):
        return None
    if header := _HEADER.match(result):
        return header[1]
    fields = mapping(parsed(result))
    return exit_code(fields) or exit_code(mapping(fields.get("metadata")))


@lru_cache(maxsize=256)
def _runs_commands(tool: str) -> bool:
    return bool(_RUNS_COMMANDS.search(tool.lower()))
