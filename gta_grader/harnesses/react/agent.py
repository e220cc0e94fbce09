"""The agent's settings, and its loop: ask the model, make its calls, and go on until it answers."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt

from gta_grader.evidence import Library
from gta_grader.harnesses.agent import TIMED_OUT, Agent, Attempt, CannotRun, Options, Turn
from gta_grader.harnesses.react import atomic, mcp_servers
from gta_grader.harnesses.react.history import History
from gta_grader.harnesses.react.model import Model
from gta_grader.harnesses.react.prompts import prompts
from gta_grader.harnesses.react.tool_server import ToolServer
from gta_grader.harnesses.react.tools import Call, Tool, ToolError
from gta_grader.harnesses.react.workspace import Workspace
from gta_grader.model import CannotGrade, InputError, Task
from gta_grader.model.atomic.reference import SCORING as ATOMIC
from gta_grader.runtime.chat import ChatClient
from gta_grader.runtime.chat_errors import BadReply, TooLong
from gta_grader.runtime.completion import Json
from gta_grader.runtime.extras import require_extra
from gta_grader.runtime.secrets import redact, remember_keys
from gta_grader.runtime.spending import Price
from gta_grader.runtime.store import key_of
from gta_grader.runtime.throttle import Throttle
from gta_grader.suites.folders import list_files
from gta_grader.traces.cleaning import clean

_STEPS, _ATOMIC_STEPS = 40, 10
_UNUSABLE_IN_A_ROW = 3
# Fewer than prose takes, since tables and code take more tokens and the reply needs room.
_CHARACTERS_PER_TOKEN = 2.5
# A turn has one request in flight, so `run`'s own limit comes first.
_REQUESTS = 1_024

# The final message, and the exit.
Ending = tuple[str, int | str]


class ReactOptions(Options):
    calls: Literal["native", "text"] = "native"
    # Of GTA-Atomic.
    mode: Literal["end-to-end", "step-by-step"] = "end-to-end"
    # Replies of the model in a turn.
    steps: PositiveInt | None = None
    context: PositiveInt | None = None
    result_size: int = Field(default=16_000, ge=500)
    tool_seconds: PositiveFloat = 120
    workspace_tools: bool = True
    network: bool = False
    mcp: dict[str, mcp_servers.Server] = Field(default_factory=dict)
    tool_server: str | None = Field(default=None, pattern="^https?://")
    parameters: dict[str, Any] = Field(default_factory=dict)
    price: Price | None = None


class React(Agent):
    options_type = ReactOptions
    options: ReactOptions

    @property
    def is_confined(self) -> bool:  # type: ignore[override]
        return not (self.options.mcp or self.options.tool_server)

    @property
    def is_step_by_step(self) -> bool:
        return self.options.mode == "step-by-step"

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        options = self.options
        self._endpoint = replace(options.endpoint(), parameters=options.parameters)
        self._dataset = atomic.Dataset(tasks, rubrics) if self.is_step_by_step else None
        if not self._dataset and not options.tool_server and any(task.scoring == ATOMIC for task in tasks):
            raise InputError(
                "GTA-Atomic needs the option tool_server=URL, or else mode=step-by-step, which runs no tool"
            )
        for name, server in options.mcp.items():
            try:
                require_extra("mcp", "mcp", "an MCP server")
            except CannotGrade as fault:
                raise InputError(str(fault)) from None
            if unset := [variable for variable in server.variable_names if variable not in os.environ]:
                raise InputError(f"the MCP server {name} needs the variable {unset[0]}, which is not set")
            remember_keys(os.environ.get(server.key_variable or "", ""))

    def fingerprint(self) -> str:
        return key_of(*prompts.sources.values(), repr(self._dataset and self._dataset.tools)).hex()

    async def __aenter__(self) -> Self:
        self._library, self._throttle = Library(), Throttle(_REQUESTS)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._library.close()

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        options = self.options
        client = ChatClient(self._endpoint, self._throttle, price=options.price)
        try:
            async with AsyncExitStack() as stack:
                stack.push_async_callback(client.close)
                room = int(options.context * _CHARACTERS_PER_TOKEN) if options.context else None
                model = Model(client, await self._tools(attempt, stack), room)
                if self._dataset:
                    turn = await self._predict(attempt, self._dataset.dialogs[attempt.task.id], model)
                else:
                    turn = await self._converse(attempt, message, model)
        except ExceptionGroup as group:
            raise mcp_servers.first_cause(group) from None
        return replace(turn, cost=client.meter.cost)

    async def _tools(self, attempt: Attempt, stack: AsyncExitStack) -> dict[str, Tool]:
        options, tools = self.options, list(self._dataset.tools.values()) if self._dataset else []
        if options.tool_server and not self._dataset:
            stack.push_async_callback((tool_server := ToolServer(options.tool_server)).close)
            tools += await tool_server.tools(attempt.workspace)
        if attempt.task.scoring == ATOMIC:  # Its tasks are posed with these tools and no others.
            known, wanted = {tool.name: tool for tool in tools}, atomic.offered(attempt.task)
            if absent := [name for name in wanted if name not in known]:
                raise CannotRun(f"the tool server lacks {', '.join(absent)}")
            return {name: known[name] for name in wanted}
        if options.workspace_tools:
            tools += Workspace(
                attempt=attempt,
                library=self._library,
                result_size=options.result_size,
                seconds=options.tool_seconds,
                variables={name: value for name, value in attempt.variables.items() if name != options.key_variable},
                network=options.network,
            ).tools()
        for name, server in options.mcp.items():
            tools += await mcp_servers.connect(name, server, attempt, stack)
        return {tool.name: tool for tool in tools}

    def _begin(self, attempt: Attempt, model: Model, files: Sequence[str], steps: int | None) -> History:
        history = History(as_text=self.options.calls == "text")
        values = {"files": files, "steps": steps, "tools": model.tools.values(), "as_text": history.as_text}
        history.tell("system", prompts.render("system", is_atomic=attempt.task.scoring == ATOMIC, **values))
        return history

    async def _converse(self, attempt: Attempt, message: str, model: Model) -> Turn:
        steps = self.options.steps or (_ATOMIC_STEPS if attempt.task.scoring == ATOMIC else _STEPS)
        trace = attempt.notes / "trace.json"
        if attempt.round == 1:
            history = self._begin(attempt, model, sorted(list_files(attempt.workspace)[0]), steps)
        else:
            history = History(self.options.calls == "text", json.loads(trace.read_bytes())["steps"])
        history.tell("user", redact(message))
        ending: Ending = "", TIMED_OUT
        async with _time_limit(attempt, model):
            ending = await self._loop(history, model, steps)
        agent = {"name": "gta-grader-react", "version": version("gta-grader"), "model_name": self._endpoint.model}
        document = {
            "schema_version": "ATIF-v1.8",
            "session_id": attempt.task.id,
            "agent": agent,
            "steps": history.steps,
        }
        trace.write_text(json.dumps(document, indent=1))
        return Turn(final=ending[0], exit=ending[1], records={trace.name: trace})

    async def _loop(self, history: History, model: Model, steps: int) -> Ending:
        unusable = 0
        for _ in range(steps):
            try:
                reply = await model.ask(history)
            except TooLong as fault:
                if not any(step["source"] == "agent" for step in history.steps):
                    raise CannotRun(f"the goal and the tools do not fit the model's context: {fault}") from None
                return "", "context full"
            except BadReply as fault:
                history.reply("", [], metrics=model.metrics())
                if (unusable := unusable + 1) == _UNUSABLE_IN_A_ROW:
                    return "", str(fault)
                history.tell("system", prompts.render("unusable", cause=fault))
                continue
            unusable = 0
            history.reply(reply.text, reply.calls, metrics=model.metrics())
            if not reply.calls:
                return reply.text, 0
            for call in reply.calls:
                try:
                    result, is_error = await self._make(call, model), False
                except ToolError as fault:
                    result, is_error = f"Error: {fault}", True
                history.answer(call, _bounded(result, self.options.result_size), is_error=is_error)
        return "", "step limit"

    async def _make(self, call: Call, model: Model) -> str:
        if fault := call.fault(model.tools):
            raise ToolError(fault)
        run = model.tools[call.tool].run
        assert run
        assert isinstance(call.arguments, dict)
        try:
            # A little longer than a command's own limit, which keeps its output.
            async with asyncio.timeout(self.options.tool_seconds + 2):
                return await run(call.arguments)
        except TimeoutError:
            raise ToolError(f"stopped at the limit of {self.options.tool_seconds:g} s") from None
        except OSError as error:
            raise ToolError(error.strerror or str(error)) from None

    async def _predict(self, attempt: Attempt, dialog: list[Json], model: Model) -> Turn:
        """Feedback changes nothing: the model has already seen the reference."""
        record, steps = attempt.notes / "prediction.json", list[Json]()
        if attempt.round > 1:
            return Turn(records={record.name: record})
        ending: int | str = TIMED_OUT
        async with _time_limit(attempt, model):
            await atomic.predict(dialog, self._begin(attempt, model, attempt.task.inputs, None), model, steps)
            ending = 0
        record.write_bytes(atomic.record(dialog, steps))
        return Turn(exit=ending, records={record.name: record})


@asynccontextmanager
async def _time_limit(attempt: Attempt, model: Model) -> AsyncIterator[None]:
    """Leaves the block quietly when the time is up, unless the model's server is to blame."""
    try:
        async with asyncio.timeout(attempt.seconds):
            yield
    except TimeoutError:
        if model.is_failing:
            raise CannotRun("the time ran out while the model's server was failing") from None


def _bounded(text: str, limit: int) -> str:
    # `clean` also masks what only looks like a key, which the model may need to see in a file that it edits.
    return redact(text) if len(text) <= limit else clean(text, limit)
