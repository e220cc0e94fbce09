"""OpenClaw, started headless once for each turn. Its state stays in the attempt's home, and so the conversation."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
from collections.abc import Sequence
from contextlib import closing, suppress
from math import ceil
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from gta_grader.harnesses.agent import TIMED_OUT, Agent, Attempt, CannotRun, Options, Turn
from gta_grader.model import InputError, Task
from gta_grader.runtime.completion import Json
from gta_grader.runtime.sandbox import Outcome
from gta_grader.runtime.scratch import scratch_folder
from gta_grader.runtime.secrets import child_environment, redact, remember_keys
from gta_grader.runtime.spending import Meter, Price, Usage
from gta_grader.traces.cleaning import clean_value
from gta_grader.traces.formats.openclaw import session_events
from gta_grader.traces.values import Record, mapping, mappings, word

_INSTALL = "npm install --global openclaw@2026.9.6"
# OpenClaw's own clock leaves out its start and its end, which take most of a minute on a busy machine.
_MARGIN = 90
_QUIET = (
    "CI",
    "DO_NOT_TRACK",
    "OPENCLAW_NO_AUTO_UPDATE",
    "OPENCLAW_OFFLINE",
    "OPENCLAW_DISABLE_BONJOUR",
    "OPENCLAW_SKIP_CHANNELS",
    "OPENCLAW_NO_RESPAWN",
)
# With the last, it logs the requests that succeed as well as those that fail.
_SWITCHES = dict.fromkeys((*_QUIET, "NODE_DISABLE_COMPILE_CACHE", "OPENCLAW_DEBUG_MODEL_TRANSPORT"), "1")
_USERS_CONFIG = "user.json5"
_TOOLS = ("read", "write", "edit", "exec", "process")
_KEY_IN_CONFIG = re.compile(r"""(?:key|token|secret|password)["']?\s*:\s*["']([^"'\s]+)""", re.IGNORECASE)
_LOST_SERVER = re.compile(r"\[bundle-mcp\] failed to start server.*")
# How each request to the model went. One that the time limit cut short says nothing of the server.
_REQUEST = re.compile(r"\[model-fetch\] (?:response .*?status=\d+|error (?!.*name=(?:Timeout|Abort)Error).*)")
# Kinds of `meta.error`. With the second, the model's server may be to blame.
_OUTGROWN, _UNFINISHED = ("context_overflow", "compaction_failure"), ("incomplete_turn", "role_ordering", "image_size")


class OpenClawOptions(Options):
    program: str = "openclaw"
    # The user's own `openclaw.json`.
    config: Path | None = None
    # These describe `model`.
    context: PositiveInt = 128_000
    max_output: PositiveInt = 8_192
    vision: bool = False
    price: Price | None = None


class OpenClaw(Agent):
    options_type = OpenClawOptions
    options: OpenClawOptions
    grace = _MARGIN + 10

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        options = self.options
        self._endpoint = options.endpoint() if options.model or not options.config else None
        try:
            self._config = options.config.expanduser().read_text("utf-8", "replace") if options.config else ""
        except OSError as error:
            raise InputError(f"{options.config}: {error.strerror}") from None
        self._key = (self._endpoint and self._endpoint.api_key) or "none"
        remember_keys(self._key, *_KEY_IN_CONFIG.findall(self._config))

        program, node = shutil.which(options.program), shutil.which("node")
        if not program or not node:
            raise InputError(f"the openclaw agent needs {options.program} and node on PATH: {_INSTALL}")
        self._program, self._node = Path(program).resolve(), Path(node).absolute()
        self._version = self._ask_version()

    def programs(self) -> Sequence[Path]:
        return self._program, self._node, *(one for one in self._program.parents if one.name == "node_modules")

    def fingerprint(self) -> str:
        return self._version + redact(self._config)

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        home, state = attempt.home, attempt.home / ".openclaw"
        variables = {**attempt.variables, **_SWITCHES, "AGENT_API_KEY": self._key, "OPENCLAW_STATE_DIR": str(state)}
        variables["OPENCLAW_CONFIG_PATH"] = _put(home / "openclaw.json", json.dumps(self._settings(attempt)))
        command = [str(self._program), "agent", "--local", "--json", "--session-id", "task"]
        command += ["--message-file", _put(home / "message.md", message), "--timeout", str(ceil(attempt.seconds))]
        # A copy, since logins and earlier sessions lie beside the original. It may hold keys, so it is not kept.
        _put(home / _USERS_CONFIG, self._config)
        try:
            outcome = await attempt.launch(command, variables=variables, seconds=attempt.seconds + _MARGIN)
        finally:
            (home / _USERS_CONFIG).unlink(missing_ok=True)
        events = _transcript(state)
        final, ending = _ending(outcome, events, attempt.workspace)
        trace = "".join(f"{json.dumps(clean_value(event))}\n" for event in events)
        return Turn(final=final, exit=ending, records={"trace.jsonl": trace.encode()}, log=redact(outcome.stderr))

    def _ask_version(self) -> str:
        """Outside the sandbox, since the first start completes the installation. It also checks Node's version."""
        with scratch_folder() as home:
            variables = {**child_environment(), **_SWITCHES, "HOME": str(home)}
            done = subprocess.run([self._program, "--version"], env=variables, input="", capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"{self._program} does not start: {_last_words(done.stderr)}")
        return done.stdout.strip()

    def _settings(self, attempt: Attempt) -> Json:
        """Keys that stand beside `$include` outrank those of the included file."""
        defaults: Json = {"workspace": str(attempt.workspace), "skipBootstrap": True}
        models: Json = {"catalogRefresh": {"enabled": False}}
        if self._endpoint:
            defaults["model"] = {"primary": f"graded/{self._endpoint.model}"}
            provider = {"baseUrl": self._endpoint.base_url, "apiKey": "${AGENT_API_KEY}", "api": "openai-completions"}
            models["providers"] = {"graded": {**provider, "models": [self._model(self._endpoint.model)]}}
        base: Json = {"$include": f"./{_USERS_CONFIG}"}
        if not self.options.config:
            defaults["skills"], models["mode"] = [], "replace"
            # Its login shell would put the system's programs before those that other agents get.
            shell = {"pathPrepend": attempt.variables["PATH"].split(os.pathsep)}
            base = {"plugins": {"enabled": False}, "tools": {"toolSearch": False, "allow": _TOOLS, "exec": shell}}
        return {
            **base,
            "update": {"checkOnStart": False, "auto": {"enabled": False}},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "logging": {"file": str(attempt.home / "openclaw.log")},
            "models": models,
            "agents": {"defaults": defaults},
        }

    def _model(self, name: str) -> Json:
        options, meter = self.options, Meter(name, self.options.price)
        # OpenClaw prices each reply in its transcript, given the dollars for a million tokens.
        thousands = {
            "input": Usage(input_tokens=1_000),
            "output": Usage(output_tokens=1_000),
            "cacheRead": Usage(input_tokens=1_000, cached_tokens=1_000),
            "cacheWrite": Usage(input_tokens=1_000, cache_write_tokens=1_000),
        }
        return {
            "id": name,
            "name": name,
            "input": ["text", "image"] if options.vision else ["text"],
            "contextWindow": options.context,
            "maxTokens": options.max_output,
            "cost": {kind: meter.cost_of(usage) * 1_000 for kind, usage in thousands.items()},
            "compat": {"supportsUsageInStreaming": True},
        }


def _put(path: Path, text: str) -> str:
    path.unlink(missing_ok=True)  # The agent may have left a link there.
    path.write_text(text, encoding="utf-8")
    return str(path)


def _transcript(state: Path) -> list[Record]:
    """The events alone, with those of any subagents: the database may also hold logins."""
    events: list[Record] = []
    for path in state.glob("agents/*/agent/openclaw-agent.sqlite"):
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            for (session,) in database.execute("SELECT DISTINCT session_id FROM transcript_events").fetchall():
                events += session_events(database, session)
    return sorted(events, key=lambda event: word(event.get("timestamp")))


def _ending(outcome: Outcome, events: list[Record], workspace: Path) -> tuple[str, int | str]:
    """The final message and the exit. Raises CannotRun unless the ending is the agent's own doing."""
    report: Any = {}
    with suppress(ValueError):
        report = mapping(json.loads(outcome.stdout))
    meta = mapping(report.get("meta"))
    error = mapping(meta.get("error") or report.get("error"))
    messages = [mapping(event.get("message")) for event in events if event.get("type") == "message"]
    last = messages[-1] if messages else {}

    if lost := _LOST_SERVER.search(outcome.stderr):
        raise CannotRun(f"OpenClaw: {_last_words(lost[0])}")
    if (used := word(mapping(meta.get("systemPromptReport")).get("workspaceDir"))) and Path(used) != workspace:
        raise CannotRun(f"OpenClaw worked in {used}; remove the agent's own `workspace` from its config")
    if outcome.limit or meta.get("timeoutPhase"):
        # It retries a failing server past its own time limit, and its transcript shows none of that.
        requests = _REQUEST.findall(outcome.stderr)
        if not last or (requests and not requests[-1].endswith("status=200")):
            raise CannotRun(f"OpenClaw reached no model in time: {_last_words(outcome.stderr)}")
        return "", outcome.limit if outcome.limit and not outcome.limit.endswith(" s") else TIMED_OUT
    kind = word(error.get("kind"))
    is_own_failure = kind in _OUTGROWN or (kind in _UNFINISHED and last.get("stopReason") != "error")
    if not meta or (outcome.status and not is_own_failure):
        raise CannotRun(f"OpenClaw failed: {_last_words(word(error.get('message')) or outcome.stderr)}")
    said = (word(payload.get("text")) for payload in mappings(report.get("payloads")) if not payload.get("isError"))
    return word(meta.get("finalAssistantVisibleText")) or "\n\n".join(said), kind or 0


def _last_words(text: str) -> str:
    return " ".join(redact(text).split())[-400:]
