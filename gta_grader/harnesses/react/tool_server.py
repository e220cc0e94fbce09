"""Tools from GTA's AgentLego server, which describes them in OpenAPI and takes their arguments as forms."""

import base64
import json
import mimetypes
from itertools import count
from pathlib import Path
from typing import Any

import aiohttp

from gta_grader.harnesses.agent import CannotRun
from gta_grader.harnesses.react.tools import Tool, ToolError, closed_schema, within
from gta_grader.runtime.completion import Json
from gta_grader.runtime.endpoint import Endpoint

# By the last word of their media types, which Python knows only where the system lists them.
_OFFICE = {"document": ".docx", "sheet": ".xlsx", "presentation": ".pptx"}


class ToolServer:
    def __init__(self, url: str) -> None:
        self._address = Endpoint("", url.removesuffix("/openapi.json"))
        self._http = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(sock_connect=10), trust_env=not self._address.is_local
        )

    async def close(self) -> None:
        await self._http.close()

    async def tools(self, workspace: Path) -> list[Tool]:
        _, text = await self._send("GET", "/openapi.json", timeout=aiohttp.ClientTimeout(60))
        try:
            spec = json.loads(text)
            return [self._tool(route, one["post"], spec, workspace) for route, one in spec["paths"].items()]
        except (ValueError, LookupError, TypeError):
            raise CannotRun(f"{self._address.public_url} does not describe its tools as AgentLego does") from None

    def _tool(self, route: str, operation: Json, spec: Json, workspace: Path) -> Tool:
        name, inputs = operation["operationId"], _schema_of(operation.get("requestBody", {}), spec)
        output = _schema_of(operation["responses"]["200"], spec)
        fields = inputs.get("properties", {})
        uploads = {field for field in fields if fields[field].get("format", "").endswith("binary")}

        async def run(arguments: Json) -> str:
            given = {field: _as_text(value) for field, value in arguments.items() if value is not None}
            form = aiohttp.FormData()
            for field, text in given.items():
                if field in uploads:
                    form.add_field(field, within(workspace, text).read_bytes(), filename=text)
                else:
                    form.add_field(field, text)
            status, reply = await self._send("POST", route, data=form)
            if status != 200:
                raise ToolError(f"HTTP {status}: {reply}")
            value, several = json.loads(reply), output.get("prefixItems")
            pairs = zip(value, several, strict=False) if several else [(value, output)]
            return "\n".join(_result(one, schema.get("format", ""), name, workspace) for one, schema in pairs)

        path = {"type": "string", "description": "The path of a file."}
        shown = {field: path if field in uploads else schema for field, schema in fields.items()}
        return Tool(name, operation.get("summary", ""), closed_schema(shown, inputs.get("required", [])), run)

    async def _send(self, method: str, route: str, **content: Any) -> tuple[int, str]:
        """The response's status and text."""
        where = f"the tool server at {self._address.public_url}"
        try:
            async with self._http.request(method, self._address.base_url.rstrip("/") + route, **content) as response:
                status, text = response.status, await response.text(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise CannotRun(f"no connection to {where}: {type(error).__name__}") from None
        if status in (502, 503, 504):
            raise CannotRun(f"{where} answers HTTP {status}")
        return status, text


def _schema_of(body: Json, spec: Json) -> Json:
    schema: Json = next((media["schema"] for media in body.get("content", {}).values()), {})
    # Some versions of FastAPI wrap a reference in `allOf`.
    if reference := schema.get("allOf", [schema])[0].get("$ref"):
        schema = spec["components"]["schemas"][reference.rpartition("/")[2]]
    return schema


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _result(value: Any, form: str, tool: str, workspace: Path) -> str:
    """A file, whose `form` is such as `image/png;base64`, is saved, and the model gets its path."""
    if not form.endswith(";base64"):
        return _as_text(value)
    kind = form.removesuffix(";base64")
    suffix = mimetypes.guess_extension(kind) or _OFFICE.get(kind.rpartition(".")[2]) or f".{kind.rpartition('/')[2]}"
    names = (f"generated/{tool}-{number}{suffix}" for number in count(1))
    name = next(name for name in names if not within(workspace, name).exists())
    (path := within(workspace, name)).parent.mkdir(exist_ok=True)
    path.write_bytes(base64.b64decode(value))
    return name
