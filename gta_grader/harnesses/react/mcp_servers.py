"""Tools from MCP servers, through the official SDK. Each turn has a connection, or a process, of its own."""

import asyncio
import json
import os
import re
import tempfile
from contextlib import AsyncExitStack
from typing import IO, TYPE_CHECKING, Any, Self

from pydantic import BaseModel, Field, model_validator

from gta_grader.harnesses.agent import Attempt, CannotRun
from gta_grader.harnesses.react.tools import Tool, ToolError
from gta_grader.runtime.completion import Json
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.secrets import redact

if TYPE_CHECKING:
    from mcp import Client
    from mcp.types import Tool as Listed

_START_SECONDS = 120


class Server(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    pass_env: tuple[str, ...] = ()
    url: str | None = Field(default=None, pattern="^https?://")
    # The name of the variable that holds a bearer token for `url`.
    key_variable: str | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")
        return self

    @property
    def variable_names(self) -> list[str]:
        return [*self.pass_env, *filter(None, [self.key_variable])]


async def connect(name: str, server: Server, attempt: Attempt, stack: AsyncExitStack) -> list[Tool]:
    """The tools work until `stack` closes."""
    from mcp import Client

    log = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))  # noqa: SIM115
    try:
        async with asyncio.timeout(_START_SECONDS):
            client = await stack.enter_async_context(Client(await _transport(server, attempt, log, stack)))
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                listed += (page := await client.list_tools(cursor=page.next_cursor)).tools
    except Exception as fault:
        log.seek(0)
        cause = redact(log.read()).strip()[-300:] or repr(first_cause(fault))
        raise CannotRun(f"the MCP server {name} did not start: {redact(cause)}") from None
    return [_tool(name, one, client) for one in listed]


def first_cause(fault: BaseException) -> BaseException:
    """The SDK's task groups wrap whatever is raised while they are open."""
    while isinstance(fault, BaseExceptionGroup):
        fault = fault.exceptions[0]
    return fault


async def _transport(server: Server, attempt: Attempt, log: IO[str], stack: AsyncExitStack) -> Any:
    import httpx2
    from mcp.client.stdio import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if server.url:
        headers = {"Authorization": f"Bearer {os.environ[server.key_variable].strip()}"} if server.key_variable else {}
        http = httpx2.AsyncClient(headers=headers, timeout=None, trust_env=not Endpoint("", server.url).is_local)
        await stack.enter_async_context(http)
        return streamable_http_client(server.url, http_client=http, keep_open_on_network_error=True)
    # It starts where `run` did. In the workspace, `python -m` or `npx` would load what the agent wrote there.
    variables = {**server.env, **{name: os.environ[name] for name in server.pass_env}}
    arguments = [word.replace("{workspace}", str(attempt.workspace)) for word in server.args]
    return stdio_client(StdioServerParameters(command=server.command or "", args=arguments, env=variables), log)  # type: ignore[arg-type]


def _tool(server: str, listed: "Listed", client: "Client") -> Tool:
    from mcp.shared.exceptions import ConnectionClosedError, MCPError

    async def run(arguments: Json) -> str:
        try:
            result = await client.call_tool(listed.name, arguments)
        except ConnectionClosedError:
            raise CannotRun(f"the MCP server {server} was lost during a call to {listed.name}") from None
        except MCPError as error:
            raise ToolError(str(error)) from None
        parts = (getattr(getattr(part, "resource", part), "text", f"[{part.type}]") for part in result.content)
        text = "\n".join(parts) or json.dumps(result.structured_content)
        if result.is_error:
            raise ToolError(text)
        return text

    # OpenAI takes no other name for a function.
    name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{server}__{listed.name}")[-64:]
    return Tool(name, listed.description or "", listed.input_schema, run)
