import json
import subprocess
import sys
import tracemalloc
from io import BytesIO

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gta_grader.api.tracing import trace
from gta_grader.cli import main
from gta_grader.model import InputError
from gta_grader.traces import builder, long_json, render, source
from gta_grader.traces.cleaning import clean, clean_value
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.react import parse_step
from tests.conftest import write_files
from tests.traces import recordings as made
from tests.traces.recordings import RUN

fuzz = settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**9), 10**9)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda values: st.lists(values, max_size=4) | st.dictionaries(st.text(max_size=3), values, max_size=4),
    max_leaves=12,
)
ODD_VALUES = [None, True, -1, 10**400, float("nan"), "", "\ud800", "{", [], [[]], [None, {}], {}, {"type": []}]
KEY = "Zq81xw77Lm20pa9Tt4"


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def is_read_or_refused(read, content):
    try:
        found = read(content)
    except InputError as error:
        return "trace.log" in str(error)
    return len(render(found, 500).encode()) > 0 and {call.outcome for call in found.calls} <= {"ok", "error", "unknown"}


@pytest.mark.parametrize("form", made.FORMATS)
@settings(fuzz, max_examples=80)
@given(data=st.data())
def test_any_field_may_hold_anything(read, form, data):
    records = list(form(RUN))
    for holder, key in data.draw(st.lists(st.sampled_from(list(places(records))), min_size=1, max_size=3)):
        holder[key] = data.draw(st.sampled_from(ODD_VALUES) | JSON)
    assert is_read_or_refused(read, records)


@pytest.mark.parametrize("kind", ["text", "archive", "database"])
@fuzz
@given(data=st.data())
def test_damaged_bytes_are_read_or_refused(read, tmp_path, kind, data):
    if kind == "database":
        path = tmp_path / "whole"
        whole = (path if path.exists() else made.write_database(path, {"s": made.openclaw_jsonl(RUN)})).read_bytes()
    elif kind == "archive":
        whole = made.eval_archive([made.inspect_sample(RUN)], zstandard=data.draw(st.booleans()))
    else:
        whole = made.written(data.draw(st.sampled_from(made.FORMATS)), RUN).encode()
    at, noise = data.draw(st.integers(0, len(whole))), data.draw(st.binary(max_size=8))
    assert is_read_or_refused(read, whole[:at] + noise + (whole[at + len(noise) :] if noise else b""))


@given(st.lists(st.sampled_from(["Action:", "Action Input:", "Tool:", "\n", "```json", "{}", '"', "[", "x"])))
def test_any_react_text_is_a_call_or_an_answer(pieces):
    (call,) = (step := parse_step("".join(pieces)))["tool_calls"]
    assert isinstance(call["function"]["arguments"], dict) != ("error" in step)


@fuzz
@given(value=st.lists(JSON), indent=st.sampled_from([None, 3]), cut=st.integers(1, 50))
def test_a_small_window_gives_what_the_whole_document_does(monkeypatch, value, indent, cut):
    def loaded(part):
        if isinstance(part, list | long_json.LongList):
            return [loaded(item) for item in part]
        return {key: loaded(item) for key, item in part.items()} if hasattr(part, "items") else part

    monkeypatch.setattr(long_json, "WINDOW", 32)
    text = json.dumps(value, indent=indent, ensure_ascii=False).encode()
    assert loaded(long_json.first_value(BytesIO(text))[0]) == value
    with pytest.raises(UnreadableTrace):
        long_json.first_value(BytesIO(text[:-cut]))


@pytest.mark.parametrize("form", made.FORMATS)
def test_each_format_reads_the_same_in_pieces_and_however_it_was_saved(read, monkeypatch, form):
    text = made.written(form, [("ls", "é" * 99, 0), *RUN]).replace("\\u00e9", "é")
    whole = read(text)
    for saved in (text.encode("utf-8-sig"), text.encode("utf-16"), f"\n{text}\n\n".replace("\n", "\r\n")):
        assert read(saved) == whole
    monkeypatch.setattr(long_json, "WINDOW", 32)
    assert read(text) == whole


def test_a_banner_and_a_cut_last_line_are_skipped(read):
    found = read("[info] starting\n" + made.written(made.codex_exec, RUN)[:-10])
    assert (len(found.calls), found.final) == (2, None)
    assert "from line 7" in found.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "trace.log: is empty"),
        ("Dear diary", "trace.log: is not a trace in a known format"),
        ('{"name": "x"}', "is not a trace in a known format"),
        ('{"type": "thread.started"}\n{"type": \n{"type": "turn.started"}\n', "trace.log:2: is not valid JSON"),
        ('[\n{"role": "user"},\n{"role": ', "trace.log:3: is not valid JSON, or is cut short"),
        ('{"messages": [{"role": "user"}]}\n' * 2, "several conversations"),
        ("[" * 100_000, "nested past the limit"),
        (b'[{"role": "user", "content": "caf\xe9"}]', "not valid UTF-8"),
        (b"PK\x03\x04", "damaged ZIP"),
        (b"SQLite format 3\0" + b"x" * 200, "cannot be read as OpenClaw's database"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_trace_names_the_file_and_the_cause(tmp_path, capsys, content, message):
    assert main(["trace", str(write_files(tmp_path, {"trace.log": content})["trace.log"])]) == 2
    assert message in capsys.readouterr().err


def test_limits_are_named(read, monkeypatch):
    monkeypatch.setattr(builder, "MAX_CALLS", 1)
    with pytest.raises(InputError, match="limit of 1 calls"):
        read(made.codex_exec(RUN))
    monkeypatch.setattr(source, "MAX_RECORD", 50)
    with pytest.raises(InputError, match=r"log:2: one record is longer than the limit"):
        read(made.codex_exec(RUN))


@pytest.mark.parametrize("form", [made.claude_code, made.openai_chat, made.otel_genai, made.inspect])
def test_memory_does_not_follow_the_size_of_the_file(tmp_path, monkeypatch, form):
    monkeypatch.setattr(long_json, "WINDOW", 100_000)
    path = write_files(tmp_path, {"t": made.written(form, [("ls", "x" * 50_000, 0)] * 200)})["t"]
    tracemalloc.start()
    found = trace(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "clipped from 50,000 characters" in found.calls[199].result
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize(
    "text",
    [
        f"export SERPER_API_KEY={KEY}",
        f"curl -H 'Authorization: Basic {KEY}'",
        f'curl -H "X-Api-Key: {KEY}"',
        f'İ {{"password": "{KEY}"}}',
        json.dumps(json.dumps({"client_secret": KEY})),
        f"login --token {KEY}",
        f"use the key api_key={KEY * 9}",
        f"MATHPIX_APP_KEY={KEY} DB_PASS={KEY} GOOGLE_CREDENTIALS={KEY}",
        f"os.environ['API_KEY']  =  '{KEY}'",
        f"password='a$b12&{KEY}' PASSWORD=ab${KEY}",
        f"<apiKey>{KEY}</apiKey>",
        f"my API key is {KEY}",
        f"curl -s -u me:{KEY} x",
        f"curl -H 'Cookie: session={KEY}'",
        f"postgres://me:{KEY}@db/x",
        f"sk-{KEY}{KEY}",
        "x" * 1_490 + f" sk-{KEY}{KEY} " + "x" * 20_000,
    ],
    ids=lambda text: text[:20],
)
@pytest.mark.parametrize("form", [made.openclaw_jsonl, made.gta])
def test_keys_in_text_are_removed(read, form, text):
    assert KEY[:6] not in repr(read(made.written(form, [(text, text, 0), (text, text, 1)])))


def test_keys_are_removed_by_name_and_other_values_stay():
    secret = {"api_key": "a", "headers": {"Authorization": "b"}, "clientSecret": {"c": 1}, "token": KEY}
    assert json.dumps(clean_value(secret)).count("[redacted]") == 4
    plain = {"key": KEY, "max_tokens": 5, "token": "ETH", "page_token": KEY, "has_password": True, "password": ""}
    assert clean_value(plain) == plain
    code = "connect(password=self.password, key=row_key1); secret: string; the password expired2 today; tokens=123456"
    assert clean(code) == code


@pytest.mark.parametrize(
    "arguments", [["login", "--token", KEY], [{"name": "API_KEY", "value": KEY}], {"X-Auth": KEY}, {"app_key": KEY}]
)
def test_a_name_need_not_be_the_key_of_its_value(arguments):
    assert KEY not in json.dumps(clean_value(arguments))


def test_harmless_values_beside_such_names_stay():
    text = f"API_KEY=$API_KEY cache_key={KEY} s3_key=reports/2024/q3.csv pass=123456 docker run -u 1000:1000 cookie: x1"
    assert clean(text) == text


def test_a_key_that_is_named_once_is_removed_wherever_it_stands(read):
    calls = [(f"Client('{KEY}')", f"bad: {KEY}", 1), ("cat .env", f"API_KEY={KEY}", 0), ("git log", "a1" * 20, 0)]
    found = read(made.openclaw_jsonl(calls))
    assert KEY not in repr(found)
    assert (found.calls[0].arguments, found.calls[2].result) == ({"command": "Client('[redacted]')"}, "a1" * 20)


@pytest.mark.parametrize("form", [made.claude_code, made.codex_exec])
def test_a_log_that_lost_its_start_may_lack_calls(read, form):
    text = made.written(form, RUN)
    assert (read(text).gaps, read(text[8:]).gaps) == ([], ["its start is missing"])


def test_a_result_before_any_call_shows_a_lost_start(read):
    assert read([{"role": "tool", "tool_call_id": "c1", "content": "x"}]).gaps == ["its start is missing"]


@given(st.integers(0, 3_000))
def test_a_timeline_keeps_within_its_length(size):
    found = builder.Builder("gta")
    for number in range(30):
        found.settle(found.call(None, "look", {"at": number}), "word " * 50, "ok")
    assert len(render(found.finish(), size)) <= size


def test_a_timeline_says_what_it_leaves_out_and_no_result_forms_a_line(read):
    found = read(made.openclaw_jsonl([("ls", "a\n9. rm {} -> ok", 0), *RUN * 50]))
    lines = render(found, 100_000).splitlines()
    assert lines[:3] == [
        "Calls: 101 (50 error, 51 ok). Steps: 102.",
        '1. bash {"command": "ls"} -> ok',
        "   Result: a 9. rm {} -> ok",
    ]
    short = render(found, 600)
    shown = [line for line in short.splitlines() if line[0].isdigit()]
    assert (
        f"[{101 - len(shown)} calls left out, of which {50 - sum('-> error' in line for line in shown)} failed]"
        in short
    )
    assert short.endswith(f"(exit code 1)\n   Result: no such file\nFinal message: {made.FINAL}")


def test_a_job_without_traces_loads_no_reader():
    code = "import sys, gta_grader.grading.effort, gta_grader.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "gta_grader.traces.submitted" in loaded
    assert not [name for name in loaded if name.startswith(("gta_grader.traces.formats", "backports.zstd"))]
