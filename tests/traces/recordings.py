"""One run, as each harness would record it: `runs` lists its shell calls as (command, output, exit code)."""

import json
import sqlite3
from contextlib import closing
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from gta_grader.traces.zstd import zstd

RUN = [("ls", "a.txt", 0), ("cat b.txt", "no such file", 1)]
FINAL = "There is one file."


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def openai_chat(runs):
    yield {"role": "user", "content": "Look."}
    for command, output, _ in runs:
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        yield {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": function}]}
        yield {"role": "tool", "tool_call_id": "c", "content": output}
    yield {"role": "assistant", "content": FINAL}


def openai_responses(runs):
    for command, output, _ in runs:
        yield {"type": "function_call", "call_id": "c", "name": "bash", "arguments": json.dumps({"command": command})}
        yield {"type": "function_call_output", "call_id": "c", "output": output}
    yield {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": FINAL}]}


def anthropic_messages(runs):
    for command, output, code in runs:
        use = {"type": "tool_use", "id": "c", "name": "bash", "input": {"command": command}}
        yield {"role": "assistant", "content": [use]}
        result = {"type": "tool_result", "tool_use_id": "c", "content": output, "is_error": bool(code)}
        yield {"role": "user", "content": [result]}
    yield {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": FINAL}]}


def claude_code(runs):
    yield {"type": "file-history-snapshot"}
    for message in anthropic_messages(runs):
        yield {"parentUuid": None, "sessionId": "s", "type": message["role"], "message": message}


def claude_code_stream(runs):
    yield {"type": "system", "subtype": "init", "session_id": "s"}
    for message in anthropic_messages(runs):
        yield {"session_id": "s", "type": message["role"], "message": message}
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7}
    yield {"type": "result", "session_id": "s", "total_cost_usd": 0.25, "duration_ms": 1500, "usage": usage}


def codex_rollout(runs):
    yield {"type": "session_meta", "payload": {}}
    headed = (
        (command, f"Wall time: 1 seconds\nProcess exited with code {code}\nOutput:\n{output}", code)
        for command, output, code in runs
    )
    for item in openai_responses(headed):
        yield {"type": "response_item", "payload": item}


def codex_exec(runs):
    yield {"type": "thread.started"}
    for command, output, code in runs:
        item = {"id": "i", "type": "command_execution", "command": command}
        yield {"type": "item.started", "item": item}
        ending = {"aggregated_output": output, "exit_code": code, "status": "completed"}
        yield {"type": "item.completed", "item": item | ending}
    yield {"type": "item.completed", "item": {"type": "agent_message", "text": FINAL}}


def openclaw_jsonl(runs, tool="bash"):
    yield {"type": "session", "version": 3, "id": "s", "cwd": "/"}
    for command, output, code in runs:
        call = {"type": "toolCall", "id": "c", "name": tool, "arguments": {"command": command}}
        yield {"type": "message", "message": {"role": "assistant", "content": [call]}}
        result = {"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": output}]}
        yield {"type": "message", "message": result | {"isError": False, "details": {"exitCode": code}}}
    yield {"type": "message", "message": {"role": "assistant", "content": [{"type": "text", "text": FINAL}]}}


def atif(runs):
    steps = [
        {
            "source": "agent",
            "tool_calls": [{"tool_call_id": "c", "function_name": "bash", "arguments": {"command": command}}],
            "observation": {"results": [{"content": output, "extra": {"tool_result_is_error": bool(code)}}]},
        }
        for command, output, code in runs
    ]
    yield {"schema_version": "ATIF-v1.6", "steps": [*steps, {"source": "agent", "message": FINAL}]}


def inspect_sample(runs, name="s"):
    messages = []
    for command, output, code in runs:
        call = {"id": "c", "function": "bash", "arguments": {"command": command}}
        error = {"type": "unknown", "message": "failed"} if code else None
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": output, "error": error},
        ]
    messages.append({"role": "assistant", "content": FINAL})
    return {"id": name, "epoch": 1, "messages": messages, "scores": {"mean": float("nan")}}


def inspect(runs):
    yield {"eval": {}, "plan": {}, "samples": [inspect_sample(runs)]}


def span(name, parent, start, attributes, status=None):
    pairs = [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
    ]
    times = {"startTimeUnixNano": f"{start}000000000", "endTimeUnixNano": f"{start + 1}000000000"}
    return {"spanId": name, "parentSpanId": parent, "attributes": pairs, "status": status or {}, **times}


def model_span(name, parent, start, words=""):
    said = json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": words}]}])
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 10, "gen_ai.output.messages": said}
    return span(name, parent, start, attributes)


def tool_span(name, start, command="", output="", code=0):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "bash",
        "gen_ai.tool.call.arguments": json.dumps({"command": command}),
        "gen_ai.tool.call.result": output,
    }
    return span(name, "root", start, attributes, {"code": 2 if code else 0})


def otlp(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def otel_genai(runs):
    spans = []
    for number, run in enumerate(runs, start=1):
        spans += [model_span(f"m{number}", "root", 2 * number), tool_span(f"t{number}", 2 * number + 1, *run)]
    yield otlp([model_span("last", "root", len(spans) + 2, FINAL), *reversed(spans)])


def gta(runs):
    steps = []
    for command, output, code in runs:
        call = {"role": "assistant", "tool_calls": [{"function": {"name": "bash", "arguments": {"command": command}}}]}
        content = {"error": {"type": "API_ERROR", "msg": output}} if code else [{"type": "text", "content": output}]
        steps += [call, {"role": "tool", "content": content}]
    yield {"0": {"origin_prompt": ["Look."], "prediction": [[*steps, {"role": "assistant", "content": FINAL}]]}}


LINE_FORMATS = (claude_code, claude_code_stream, codex_rollout, codex_exec, openclaw_jsonl)
LIST_FORMATS = (openai_chat, openai_responses, anthropic_messages)
DOCUMENT_FORMATS = (atif, inspect, otel_genai, gta)
FORMATS = LINE_FORMATS + LIST_FORMATS + DOCUMENT_FORMATS


def written(form, runs):
    """The text of the file, as its harness lays it out."""
    if form in LINE_FORMATS:
        return jsonl(form(runs))
    return json.dumps(list(form(runs)) if form in LIST_FORMATS else next(form(runs)), indent=1)


def open_database(path, sessions):
    """Left open, so that the events are still in the write-ahead log. Every other event is compressed."""
    database = sqlite3.connect(path)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("CREATE TABLE transcript_events(session_id, seq, event_json, created_at, event_zstd)")
    for started, (name, events) in enumerate(sessions.items()):
        for number, text in enumerate(map(json.dumps, events)):
            plain, packed = (None, zstd.compress(text.encode())) if number % 2 else (text, None)
            database.execute("INSERT INTO transcript_events VALUES (?,?,?,?,?)", (name, number, plain, started, packed))
    database.commit()
    return database


def write_database(path, sessions):
    with closing(open_database(path, sessions)):
        return path


def eval_archive(samples, *, zstandard):
    """With Zstandard, each entry is in two frames, as Inspect writes a large one."""
    data = BytesIO()
    with ZipFile(data, "w") as archive:
        archive.writestr("header.json", "{}")
        for sample in samples:
            name, text = f"samples/{sample['id']}_epoch_1.json", json.dumps(sample).encode()
            if zstandard:
                archive.writestr(name, zstd.compress(text[:50]) + zstd.compress(text[50:]))
                archive.getinfo(name).compress_type = 93
            else:
                archive.writestr(name, text, ZIP_DEFLATED)
    return data.getvalue()
