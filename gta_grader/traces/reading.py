"""Recognises a trace by its content, and reads it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from gta_grader.model import InputError
from gta_grader.model.trace import Trace
from gta_grader.runtime.secrets import redact
from gta_grader.traces import gta, react
from gta_grader.traces.builder import NO_START, Builder
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.formats import anthropic, atif, codex, inspect_log, messages, openclaw, operator, otel
from gta_grader.traces.source import HEAD_SIZE, Source, is_json, lines
from gta_grader.traces.values import LISTS, Record, mapping, word

_KNOWN = "OpenAI, Anthropic, Claude Code, Codex, OpenClaw, ATIF, OpenTelemetry, Inspect, GTA, ReAct and operator"


def read_trace(path: Path, part: str | None = None) -> Trace:
    """Raises InputError, which names the file and the cause. `part` names one run in a file that holds several."""
    try:
        with Source(path, part) as source:
            trace = _read(source).finish()
    except UnreadableTrace as fault:
        place, cause = f"{path}:{fault.line}" if fault.line else path, str(fault)
    except OSError as error:
        place, cause = path, error.strerror or str(error)
    except RecursionError:
        place, cause = path, "is nested past the limit of Python's JSON parser"
    except UnicodeDecodeError:
        place, cause = path, "is not valid UTF-8, which JSON must be"
    except ValueError as error:  # Such as a number with more digits than Python reads.
        place, cause = path, str(error)
    else:
        trace.warnings = list(dict.fromkeys(source.warnings))
        return trace
    raise InputError(redact(f"{place}: {cause}"))


def _read(source: Source) -> Builder:
    file = source.open(source.path)
    head = file.read(HEAD_SIZE)
    if head.startswith(b"SQLite format 3"):
        openclaw.read_database(builder := Builder("openclaw_sqlite"), source)
    elif head.startswith(b"PK"):
        inspect_log.read_archive(builder := Builder("inspect"), source)
    elif not is_json(head) and react.REPLY_LINE.search(head.decode(errors="replace")):
        text = (line.decode(errors="replace").replace("\r\n", "\n") for line in lines(file))
        react.read_transcript(text, builder := Builder("react"))
    elif not head.strip():
        raise UnreadableTrace("is empty")
    else:
        records = source.records(file)
        name, read = _recognise(records)
        read(records, builder := Builder(name), source)
        if source.is_cut_at_start:
            builder.gap(NO_START)
    return builder


def _read_predictions(records: Iterable[Record], builder: Builder, source: Source) -> None:
    record = source.choose({str(number): one for number, one in enumerate(records)}, "predictions")
    if not _is_prediction(record):
        record = record[source.choose({key: key for key in record if _is_prediction(record[key])}, "predictions")]
    gta.add_steps(record["prediction"], builder)


def _is_prediction(record: object) -> bool:
    return isinstance(mapping(record).get("prediction"), LISTS)


Reader = Callable[[Iterable[Record], Builder, Source], None]
# Each format's name, its sign on a record of a given `type`, and its reader. The first sign seen decides.
_FORMATS: tuple[tuple[str, Callable[[Record, str], bool], Reader], ...] = (
    ("openclaw_jsonl", lambda one, kind: kind == "session" or (kind == "message" and "parentId" in one), openclaw.read),
    (
        "codex_rollout",
        lambda one, kind: kind in ("session_meta", "response_item") and "payload" in one,
        codex.read_rollout,
    ),
    ("codex_exec", lambda one, kind: kind.startswith(("thread.", "turn.", "item.")), codex.read_exec),
    ("claude_code", lambda one, kind: "parentUuid" in one and "sessionId" in one, anthropic.read_claude_code),
    (
        "claude_code_stream",
        lambda one, kind: "session_id" in one and kind in ("system", "assistant", "user", "result"),
        anthropic.read_claude_code,
    ),
    ("operator", lambda one, kind: kind == "operator" and "format" in one, operator.read),
    ("atif", lambda one, kind: word(one.get("schema_version")).startswith("ATIF-"), atif.read),
    ("inspect", lambda one, kind: "eval" in one and ("plan" in one or "samples" in one), inspect_log.read),
    ("otel_genai", lambda one, kind: otel.is_export(one), otel.read),
    ("gta", lambda one, kind: _is_prediction(one) or _is_prediction(next(iter(one.values()), None)), _read_predictions),
)


def _recognise(records: Iterable[Record]) -> tuple[str, Reader]:
    has_messages = False
    for record in records:
        for name, is_sign, read in _FORMATS:
            if is_sign(record, word(record.get("type"))):
                return name, read
        for message in messages.unwrap(record):
            if found := messages.format_of(message):
                return found, messages.read
            has_messages = has_messages or message.get("role") in ("user", "assistant")
    if not has_messages:
        raise UnreadableTrace(f"is not a trace in a known format ({_KNOWN})")
    return "openai_chat", messages.read
