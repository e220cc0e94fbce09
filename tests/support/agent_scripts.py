"""Scripted replies of an agent's model, and one attempt for an agent to take turns in."""

import asyncio
import json
from itertools import count

from gta_grader.harnesses.agent import Attempt
from gta_grader.model import Checkpoint, Task
from gta_grader.runtime.mounts import View
from tests.conftest import write_files
from tests.support.chat_server import Raw, completion

_numbers = count()
PLAIN_TASK = Task(id="t", goal="Do the work.", checkpoints=(Checkpoint(id="leaf", requirement="It is done."),))


def calling(*calls):
    """Each call is (tool, arguments); text arguments are sent as they are."""
    entries = [
        {
            "id": f"id{next(_numbers)}",
            "type": "function",
            "function": {"name": tool, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for tool, given in calls
    ]
    return completion(None, "tool_calls", tool_calls=entries)


def streamed(reply):
    """A completion, or its text, as server-sent events."""
    body = (completion(reply) if isinstance(reply, str) else reply).body
    delta, finish = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
    for index, entry in enumerate(delta.get("tool_calls", ())):
        entry["index"] = index
    chunks = [
        {"choices": [{"index": 0, "delta": delta}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": body["usage"]},
    ]
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return Raw(200, events, {"Content-Type": "text/event-stream"})


def attempt_in(folder, files=(), task=PLAIN_TASK, seconds=60, variables=()):
    for name in ("home", "notes"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    write_files(folder / "workspace", dict(files))
    return Attempt(
        task=task,
        trial=1,
        round=1,
        workspace=folder / "workspace",
        home=folder / "home",
        notes=folder / "notes",
        seconds=seconds,
        variables=dict(variables),
        view=View(writable=[folder / "home"]),
    )


def take_turn(agent, attempt, message=None, rubrics=()):
    async def play():
        async with agent:
            return await agent.turn(attempt, message or attempt.task.goal)

    agent.prepare([attempt.task], rubrics)
    return asyncio.run(play())
