"""OpenClaw's transcript events, from a JSONL file or from its SQLite database."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.cleaning import error_of
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.exits import exit_cause, exit_code
from gta_grader.traces.long_json import DECODER, MAX_RECORD, TOO_LONG
from gta_grader.traces.source import Source
from gta_grader.traces.values import Record, amount, mapping, mappings, moment, said, usage_of, word

if TYPE_CHECKING:
    from sqlite3 import Connection


def read(records: Iterable[Record], builder: Builder, source: Source) -> None:
    _read_session(records, builder)
    _require_subagents(builder, found=0)


def _spawned(builder: Builder) -> int:
    """Each subagent runs in a session of its own."""
    return sum(call.tool == "sessions_spawn" and call.outcome != "error" for call in builder.trace.calls)


def _require_subagents(builder: Builder, found: int) -> None:
    if _spawned(builder) > found:
        builder.gap("the calls of its subagents are in other sessions")


def _read_session(records: Iterable[Record], builder: Builder) -> None:
    # Calls made through the `tool_call` wrapper, whose inner call is logged a second time.
    wrapped: set[str] = set()
    for record in records:
        builder.at(moment(record.get("timestamp")))
        message = mapping(record.get("message")) if record.get("type") == "message" else {}
        if message.get("role") == "assistant":
            _read_reply(message, builder, wrapped)
        elif message.get("role") == "toolResult":
            call_id = word(message.get("toolCallId"))
            _read_result(message, builder, is_wrapped=call_id in wrapped)
            wrapped.discard(call_id)
        elif message.get("customType") == "openclaw.nested-tool.v1":
            inner = mapping(message.get("details"))
            if word(inner.get("parentToolCallId")) not in wrapped:
                builder.call(word(inner.get("toolCallId")), word(inner.get("toolName")), inner.get("input"))
                _read_result({**inner, "details": inner}, builder, is_wrapped=True)


def _read_reply(message: Record, builder: Builder, wrapped: set[str]) -> None:
    builder.step()
    builder.use(usage_of(message.get("usage")))
    # OpenClaw writes 0 where it knows no price.
    builder.pay(amount(mapping(mapping(message.get("usage")).get("cost")).get("total")) or None)
    builder.say(said(message.get("content")))
    if not builder.in_subagent:
        builder.trace.failure = None
        if message.get("stopReason") in ("error", "aborted"):
            builder.fail_run(word(message.get("errorMessage")) or message["stopReason"])
    for block in mappings(message.get("content")):
        if block.get("type") == "toolCall":
            call_id, name, arguments = word(block.get("id")), word(block.get("name")), block.get("arguments")
            if name == "tool_call" and (inner := word(mapping(arguments).get("id"))):
                name, arguments = inner.rpartition(":")[2], mapping(arguments).get("args", {})
                wrapped.add(call_id)
            builder.call(call_id, name, arguments)


def _read_result(message: Record, builder: Builder, *, is_wrapped: bool) -> None:
    call_id = word(message.get("toolCallId"))
    if not builder.waiting(call_id):  # A call to a tool that does not exist is not stored, but its result is.
        builder.call(call_id, word(message.get("toolName")), None)
    plain = (mapping(mapping(message.get("details")).get("result")) if is_wrapped else None) or message
    details = mapping(plain.get("details"))
    is_flagged = message.get("isError") or details.get("status") in ("error", "failed")
    cause = exit_cause(exit_code(details)) or ((error_of(details) or FLAGGED) if is_flagged else "")
    builder.answer(call_id, plain.get("content"), "unknown" if details.get("status") == "running" else "ok", cause)


def read_database(builder: Builder, source: Source) -> None:
    import sqlite3

    try:
        with closing(sqlite3.connect(_address(source), uri=True)) as database:
            _read_sessions(database, builder, source)
    except sqlite3.Error as error:
        raise UnreadableTrace(f"cannot be read as OpenClaw's database: {error}") from None


def _address(source: Source) -> str:
    """Even a read-only connection writes `-shm` and `-wal` files beside a database, unless that is immutable."""
    from tempfile import TemporaryDirectory

    log = Path(f"{source.path}-wal")
    if log.is_symlink() or not log.is_file() or not log.stat().st_size:
        return f"{source.path.resolve().as_uri()}?immutable=1"
    # The latest events are still in the log, which an immutable connection would ignore.
    copy = Path(source.enter_context(TemporaryDirectory())) / "trace"
    shutil.copyfile(source.path, copy)
    shutil.copyfile(log, f"{copy}-wal")
    return copy.as_uri()


def _read_sessions(database: "Connection", builder: Builder, source: Source) -> None:
    if not database.execute(
        "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = 'transcript_events'"
    ).fetchone():
        raise UnreadableTrace("is an SQLite database with no table transcript_events, so not OpenClaw's")
    query = "SELECT session_id FROM transcript_events GROUP BY session_id ORDER BY min(created_at), session_id"
    sessions = [str(name) for (name,) in database.execute(query)]
    if source.part in sessions:
        sessions = [source.part]
    for index, session in enumerate(sessions):
        # Sessions after the first belong to this run only if it started that many subagents.
        if index == 1 and _spawned(builder) < len(sessions) - 1:
            source.choose(dict.fromkeys(sessions), "sessions")
        builder.in_subagent = index > 0
        _read_session(session_events(database, session), builder)
    if not sessions:
        raise UnreadableTrace("holds no sessions")
    _require_subagents(builder, found=len(sessions) - 1)


def session_events(database: "Connection", session: str) -> Iterator[Record]:
    query = "SELECT seq, event_json, event_zstd FROM transcript_events WHERE session_id = ? ORDER BY seq"
    columns = {column[1] for column in database.execute("PRAGMA table_info(transcript_events)")}
    rows = database.execute(query if "event_zstd" in columns else query.replace("event_zstd", "NULL"), (session,))
    for number, text, packed in rows:
        try:
            yield mapping(DECODER.decode(_unpacked(packed) if text is None else text))
        except (ValueError, TypeError) as error:
            raise UnreadableTrace(f"event {number} is damaged: {error}") from None


def _unpacked(packed: bytes) -> str:
    from gta_grader.traces.zstd import zstd

    try:
        data = zstd.ZstdDecompressor().decompress(packed, MAX_RECORD + 1)
    except zstd.ZstdError as error:
        raise ValueError(error) from None
    if len(data) > MAX_RECORD:
        raise UnreadableTrace(TOO_LONG)
    return data.decode()
