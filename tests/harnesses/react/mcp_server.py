"""A real MCP server: on standard input and output, or over HTTP on the listening socket whose number is given."""

import os
import sys

from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("test")


@server.tool()
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
def variables() -> str:
    return " ".join(sorted(os.environ))


@server.tool()
def authorization(context: Context) -> str:
    return context.request_context.request.headers["authorization"].upper()


@server.tool()
def crash() -> str:
    os._exit(1)


if len(sys.argv) > 1:
    import socket

    import uvicorn

    uvicorn.Server(uvicorn.Config(server.streamable_http_app())).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
