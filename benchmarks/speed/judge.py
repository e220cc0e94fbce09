"""A scripted chat server. It looks for each leaf's quoted phrase, and so measures plumbing and never quality.

Prints its address. Under /SECONDS/v1 it answers after that long. GET /counts gives, and resets, what it was sent.
"""

import asyncio
import json
import re
import socket
from collections import Counter

from aiohttp import web

_LEAF = re.compile(r'<checkpoint id="([^"]+)">[^"<]*"([^"]+)"')
_counts: Counter[str] = Counter()


async def complete(request: web.Request) -> web.Response:
    body = await request.json()
    contents = (message["content"] for message in body["messages"])
    parts = (part for one in contents for part in ([{"text": one}] if isinstance(one, str) else one))
    prompt = "\n".join(part.get("text", "") for part in parts)
    _counts.update(requests=1, characters=len(prompt))
    message = _tool_call(body["tools"][0]["function"]) if body.get("tools") else {"content": _verdicts(prompt)}
    await asyncio.sleep(float(request.match_info["seconds"]))
    usage = {"prompt_tokens": len(prompt) // 4, "completion_tokens": 300, "total_tokens": len(prompt) // 4 + 300}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    head = {"id": "0", "object": "chat.completion", "created": 1, "model": body["model"]}
    return web.json_response({**head, "choices": [choice], "usage": usage})


def _verdicts(prompt: str) -> str:
    work, _, question = prompt.rpartition("</evidence>")
    verdicts = []
    for name, phrase in _LEAF.findall(question):
        quotes = [phrase] if phrase in work else []
        reason = "The report states it." if quotes else "The report does not state it."
        verdicts.append({"id": name, "quotes": quotes, "reason": reason, "decided": True, "score": 10 * len(quotes)})
    return json.dumps({"verdicts": verdicts})


def _tool_call(function: dict) -> dict:
    """pydantic-evals asks through a tool, with a yes or no for each criterion."""
    arguments = json.dumps(dict.fromkeys(function["parameters"]["properties"], True))
    call = {"id": "0", "type": "function", "function": {"name": function["name"], "arguments": arguments}}
    return {"content": None, "tool_calls": [call]}


async def counts(_: web.Request) -> web.Response:
    response = web.json_response({"requests": 0, "characters": 0, **_counts})
    _counts.clear()
    return response


if __name__ == "__main__":
    server = web.Application(client_max_size=2**28)
    server.add_routes([web.post("/{seconds}/v1/chat/completions", complete), web.get("/counts", counts)])
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(server, sock=listener, print=None, access_log=None)
