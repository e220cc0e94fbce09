import json
from contextlib import closing

import pytest

from gta_grader.api.tracing import trace
from gta_grader.cli import main
from gta_grader.model import InputError
from gta_grader.model.trace import Usage
from gta_grader.traces.gta import read_steps
from gta_grader.traces.react import parse_step
from tests.conftest import write_files
from tests.traces import recordings as made
from tests.traces.recordings import FINAL, RUN


def outcomes(found):
    return [call.outcome for call in found.calls]


def test_every_real_sample_is_read_as_labelled(shared, capsys):
    folder = shared / "harness/samples"
    for name, wanted in json.loads((folder / "expected.json").read_text()).items():
        assert main(["trace", str(folder / name), "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        calls, start = found["calls"], wanted["final_message_start"]
        assert found["format"] == wanted["format"], name
        assert [call["tool"] for call in calls] == wanted["tools"], name
        assert [call["outcome"] for call in calls] == wanted["outcomes"], name
        assert found["final"].startswith(start) if start else found["final"] is None, name
        assert bool(found["failure"]) == wanted.get("run_failed", False), name
        assert wanted.get("usage", {}).items() <= (found["usage"] or {}).items(), name
        assert {at for at, call in enumerate(calls) if call["reads_as_error"]} <= {*wanted.get("error_by_text", ())}
        assert not found["gaps"], name


@pytest.mark.parametrize("form", made.FORMATS)
def test_each_format_gives_the_same_run(read, form):
    found = read(made.written(form, RUN))
    has_no_flag = form in (made.openai_chat, made.openai_responses)
    assert found.format == form.__name__
    assert [call.arguments for call in found.calls] == [{"command": "ls"}, {"command": "cat b.txt"}]
    assert outcomes(found) == (["unknown", "unknown"] if has_no_flag else ["ok", "error"])
    assert found.calls[0].result.endswith("a.txt")
    assert (found.final, found.steps) == (FINAL, None if form is made.codex_exec else 3)


def test_parallel_results_find_their_calls_and_a_reused_id_the_earliest(read):
    calls = [{"id": name, "function": {"name": tool, "arguments": "{oops"}} for name, tool in ("ax", "by", "az")]
    results = [{"role": "tool", "tool_call_id": name, "content": text} for name, text in ("b1", "a2")]
    found = read([{"role": "assistant", "tool_calls": calls}, *results])
    assert [(call.tool, call.result, call.step) for call in found.calls] == [
        ("x", "2", 1),
        ("y", "1", 1),
        ("z", None, 1),
    ]
    assert found.calls[0].arguments == "{oops"


@pytest.mark.parametrize(
    ("tool", "result", "outcome", "reads_as_error"),
    [
        ("run_shell", '{"exit_code": 2}', "error", False),
        ("run_shell", "Exit code: 0\nOutput:\nProcess exited with code 1", "ok", False),
        ("run_shell", "The log says:\nExit code 1", "unknown", False),
        ("run_shell", '{"exit_code": 2.0}', "error", False),
        ("run_shell", '{"exit_code": "none"}', "unknown", False),
        ("read_file", '{"exit_code": 2}', "unknown", False),
        ("book", "Error: no seats", "unknown", True),
        ("book", "Errors are rare", "unknown", False),
    ],
)
def test_only_a_commands_own_exit_code_overrules_the_harness(read, tool, result, outcome, reads_as_error):
    asked = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": tool}}]}
    (call,) = read([asked, {"role": "tool", "tool_call_id": "c", "content": result}]).calls
    assert (call.outcome, call.reads_as_error) == (outcome, reads_as_error)


def test_the_last_replys_usage_does_not_pass_for_the_runs(read):
    reply = {"choices": [{"message": {"role": "assistant", "content": "Hi"}}], "usage": {"prompt_tokens": 5}}
    assert read([reply, reply]).usage == Usage(10)
    assert read([{"messages": list(made.openai_chat(RUN)), **reply}]).usage is None


def test_hosted_tools(read):
    output = [
        {"type": "web_search_call", "status": "completed", "action": {"query": "q"}},
        {"type": "mcp_call", "name": "ask", "arguments": "{}", "error": "refused"},
        {"type": "shell_call", "call_id": "s", "action": {"commands": ["false"]}},
        {"type": "shell_call_output", "call_id": "s", "output": [{"outcome": {"type": "exit", "exit_code": 1}}]},
    ]
    found = read([{"object": "response", "output": output}])
    assert [(call.tool, call.outcome) for call in found.calls] == [
        ("web_search", "ok"),
        ("ask", "error"),
        ("shell", "error"),
    ]
    failure = {"type": "web_search_tool_result_error", "error_code": "max_uses_exceeded"}
    blocks = [
        {"type": "server_tool_use", "id": "w", "name": "web_search"},
        {"type": "web_search_tool_result", "tool_use_id": "w", "content": failure},
    ]
    assert read([{"role": "assistant", "content": blocks}]).calls[0].cause == "max_uses_exceeded"


def claude_line(block, tokens=1, reply="m", **keys):
    message = {
        "id": reply,
        "role": "assistant",
        "content": [block],
        "usage": {"input_tokens": 5, "output_tokens": tokens},
    }
    return {"parentUuid": None, "sessionId": "s", "type": "assistant", "message": message, **keys}


def test_claude_code_counts_a_split_reply_once_and_reads_its_subagents(read, tmp_path):
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t"}]}
    session = [
        claude_line({"type": "text", "text": "Delegating."}, timestamp="2025-01-01T00:00:00Z"),
        claude_line({"type": "tool_use", "id": "t", "name": "Task"}, 30, timestamp="2025-01-01T00:00:01Z"),
        {"type": "user", "message": result, "timestamp": "2025-01-01T00:00:09Z"},
    ]
    alone = read(session)
    assert (alone.steps, alone.usage, alone.seconds, alone.calls[0].seconds) == (1, Usage(5, 30), 9, 8)
    assert alone.gaps
    blocks = [{"type": "tool_use", "id": "u", "name": "Read"}, {"type": "text", "text": "Found."}]
    side = [claude_line(block, reply="n", isSidechain=True, timestamp="2025-01-01T00:00:05Z") for block in blocks]
    write_files(tmp_path, {"trace/subagents/agent-1.jsonl": made.jsonl(side)})
    whole = read(session)
    assert [(call.tool, call.subagent) for call in whole.calls] == [("Task", False), ("Read", True)]
    assert (whole.final, whole.gaps) == ("Delegating.", [])


def test_claude_codes_totals_count_only_if_every_invocation_ended(read):
    stream = list(made.claude_code_stream(RUN))
    twice = read(stream * 2)
    assert (twice.cost, twice.seconds, twice.usage) == (0.5, 3, Usage(200, 14, 180))
    assert read(stream + stream[:-1]).cost is None
    assert read([stream[-1] | {"subtype": "error_max_turns", "num_turns": 4}]).failure == "error_max_turns"


def test_codex_learns_of_a_commands_end_after_its_output(read):
    items = list(made.openai_responses([("sleep 9", "Process running with session ID 4", 0)]))
    rollout = [{"type": "response_item", "payload": item} for item in items]
    assert outcomes(read(rollout)) == ["unknown"]
    events = [{"type": "exec_command_end", "call_id": "c", "exit_code": 3}]
    events += [{"type": "token_count", "info": {"total_token_usage": {"input_tokens": total}}} for total in (10, 25)]
    found = read(rollout + [{"type": "event_msg", "payload": event} for event in events])
    assert (found.calls[0].cause, found.usage) == ("exit code 3", Usage(25))


def test_openclaw_unwraps_a_call_counts_it_once_and_keeps_an_orphan(read):
    wrapper = {"type": "toolCall", "id": "w", "name": "tool_call", "arguments": {"id": "mcp:c:run", "args": {"a": 1}}}
    inner = {"content": [{"type": "text", "text": "42"}], "details": {"exitCode": 1}}
    messages = [
        {"role": "assistant", "content": [wrapper], "usage": {"input": 6, "cacheRead": 4, "cost": {"total": 0}}},
        {"role": "custom", "customType": "openclaw.nested-tool.v1", "details": {"parentToolCallId": "w"}},
        {"role": "toolResult", "toolCallId": "w", "content": "NOTICE 42", "details": {"result": inner}},
        {"role": "toolResult", "toolCallId": "x", "toolName": "nope", "isError": True, "details": []},
    ]
    found = read([{"type": "session"}, *({"type": "message", "message": message} for message in messages)])
    assert [(call.tool, call.arguments, call.outcome) for call in found.calls] == [
        ("run", {"a": 1}, "error"),
        ("nope", None, "error"),
    ]
    assert (found.calls[0].result, found.usage, found.cost) == ("42", Usage(10, 0, 4), None)


def test_a_database_is_read_with_its_log_and_nothing_is_written_beside_it(tmp_path):
    def state():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    path = tmp_path / "what? #1.sqlite"
    with closing(made.open_database(path, {"s": made.openclaw_jsonl(RUN)})):
        before = state()
        assert before[f"{path.name}-wal"]
        assert (outcomes(trace(path)), state()) == (["ok", "error"], before)
    before = state()
    assert (outcomes(trace(path)), state()) == (["ok", "error"], before)


def test_other_sessions_are_subagents_only_if_the_first_started_them(tmp_path):
    apart = made.write_database(tmp_path / "a", {"z": made.openclaw_jsonl(RUN), "b": made.openclaw_jsonl(RUN[:1])})
    with pytest.raises(InputError, match=r"holds 2 sessions \(z, b\)"):
        trace(apart)
    assert outcomes(trace(apart, part="b")) == ["ok"]
    sessions = {"z": made.openclaw_jsonl(RUN[:1], "sessions_spawn"), "b": made.openclaw_jsonl(RUN)}
    assert [call.subagent for call in trace(made.write_database(tmp_path / "b", sessions)).calls] == [False, True, True]


def test_a_subagent_whose_session_is_absent_is_a_gap(read, tmp_path):
    main = list(made.openclaw_jsonl(RUN[:1], "sessions_spawn"))
    assert read(main).gaps == trace(made.write_database(tmp_path / "a", {"z": main})).gaps != []
    assert not trace(made.write_database(tmp_path / "b", {"z": main, "b": made.openclaw_jsonl(RUN)})).gaps
    assert not read(made.openclaw_jsonl(RUN[1:], "sessions_spawn")).gaps  # It failed, so it started none.


@pytest.mark.parametrize("container", ["json", "deflate", "zstandard"])
def test_an_inspect_log_of_several_samples_needs_a_choice(read, container):
    samples = [made.inspect_sample(RUN, "one"), made.inspect_sample(RUN[1:], "two")]
    log = (
        [{"eval": {}, "samples": samples}]
        if container == "json"
        else made.eval_archive(samples, zstandard=container == "zstandard")
    )
    assert outcomes(read(log, part="two")) == ["error"]
    with pytest.raises(InputError, match=r"2 samples \(one, two\).*--part"):
        read(log)


def test_atif_follows_a_continuation_only_within_its_folder(tmp_path):
    (first,), (second,) = made.atif(RUN[:1]), made.atif(RUN)
    second["steps"][0]["is_copied_context"] = True
    files = {"next.json": second, "run/next.json": second}
    files |= {
        f"run/{name}.json": first | {"continued_trajectory_ref": ref}
        for name, ref in [("in", "next.json"), ("out", "../next.json")]
    }
    paths = write_files(tmp_path, {name: json.dumps(content) for name, content in files.items()})
    inside, outside = trace(paths["run/in.json"]), trace(paths["run/out.json"])
    assert (outcomes(inside), inside.gaps) == (["ok", "error"], [])
    assert (outcomes(outside), len(outside.gaps)) == (["ok"], 1)


def test_atif_observations_without_calls_are_a_gap(read):
    step = {"source": "agent", "observation": {"results": [{"content": "$ ls"}]}}
    assert read([{"schema_version": "ATIF-v1.5", "steps": [step]}]).gaps


def test_nested_spans_report_a_request_once_and_a_subagent_has_not_the_last_word(read):
    spans = [made.model_span("outer", "root", 1), made.model_span("inner", "outer", 1, "Mine.")]
    spans += [made.tool_span("tool", 3), made.model_span("theirs", "tool", 4, "Theirs.")]
    found = read([made.otlp([one]) for one in spans])
    assert (found.usage, found.steps, found.final, found.seconds) == (Usage(20), 2, "Mine.", 4)


def test_jaeger(read):
    tags = {"gen_ai.operation.name": "execute_tool", "error": True}
    span = {"spanID": "a", "operationName": "execute_tool add", "startTime": 10**6, "duration": 250_000}
    (call,) = read([{"data": [{"spans": [span | {"tags": [{"key": k, "value": v} for k, v in tags.items()]}]}]}]).calls
    assert (call.tool, call.arguments, call.outcome, call.seconds) == ("add", None, "error", 0.25)


def test_gta_steps():
    def call(name, **keys):
        return {"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": {}}}], **keys}

    found = read_steps(
        [
            {"role": "assistant", "content": "First, read.", "meta": {"type": "thought"}},
            call("NoAction"),
            call("OCR"),
            {"role": "tool", "content": {"result": [{"type": "text", "content": "Dummy Result"}], "args": {}}},
            call("Plot", error={"type": "ARGS_ERROR", "msg": "bad"}),
            {"role": "tool", "content": None},
            call("Solver"),
            {"role": "assistant", "content": "[GeminiAgentError] Empty final response."},
        ]
    )
    assert outcomes(found) == ["error", "ok", "error", "unknown"]
    assert [call.dummy for call in found.calls] == [False, True, False, False]
    assert (found.steps, found.final, found.failure[:18]) == (4, "First, read.", "[GeminiAgentError]")


@pytest.mark.parametrize(
    ("text", "name", "arguments", "error"),
    [
        ('Action: OCR\nAction Input: {"image": "a"}', "OCR", {"image": "a"}, None),
        ('Tool: OCR \nTool Input: ```json\n{"image": "a"}\n```', "OCR", {"image": "a"}, None),
        ('Action: OCR\nAction Input: "a.jpg"', "OCR", "a.jpg", "ARGS_ERROR"),
        ("Action: OCR\nAction Input: {}", "OCR", "{}", "ARGS_ERROR"),
        ('Action: OCR\nAction Input: {"image": 1, "x": 1}', "OCR", '{"image": 1, "x": 1}', "ARGS_ERROR"),
        ("Action: Fly\nAction Input: {}", "InvalidAction", "{}", "API_ERROR"),
        ("Action: OCR", "NoAction", "", "API_ERROR"),
    ],
)
def test_a_react_call(text, name, arguments, error):
    step = parse_step(text, {"OCR": {"inputs": [{"name": "image"}, {"name": "top", "optional": True}]}})
    assert step["tool_calls"][0]["function"] == {"name": name, "arguments": arguments}
    assert step.get("error", {}).get("type") == error


def test_a_react_answer_and_a_whole_transcript(read):
    assert parse_step("Final Answer: 1\nAction: OCR\nFinal Answer: 2")["content"] == " 2"
    found = read(
        'Thought: Read.\r\nAction: OCR\r\nAction Input: {"a": 1}\r\nResponse: Beer\r\n6\r\nFinal Answer: 12\r\n'
    )
    assert [(call.tool, call.arguments, call.result) for call in found.calls] == [("OCR", {"a": 1}, "Beer\n6")]
    assert (found.format, found.final, found.steps) == ("react", "12", 2)
