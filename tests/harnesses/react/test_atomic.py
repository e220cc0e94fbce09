import json

import pytest

import gta_grader
from gta_grader.harnesses.react.tool_server import ToolServer
from gta_grader.harnesses.react.tools import Tool, closed_schema
from gta_grader.model import InputError
from tests.conftest import write_files
from tests.support.agent_scripts import calling
from tests.support.chat_server import completion

TOOLS = {
    name: {"name": name, "description": f"About {name}.", "inputs": [{"name": argument, "type": kind}]}
    for name, argument, kind in (("OCR", "image", "image"), ("Calculator", "expression", "text"), ("Plot", "c", "text"))
}
CALLS = [("OCR", {"image": "image/menu.jpg"}), ("Calculator", {"expression": "2*6"})]


def exchange(tool, arguments, result):
    call = {"type": "function", "function": {"name": tool, "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": {"type": "text", "content": result}}


TASK = {
    "tools": [TOOLS["OCR"], TOOLS["Calculator"]],
    "files": [{"type": "image", "path": "image/menu.jpg"}],
    "dialogs": [
        {"role": "user", "content": "What do two beers cost?"},
        *exchange(*CALLS[0], "Beer 6"),
        *exchange(*CALLS[1], "12"),
        {"role": "assistant", "content": "Twelve in all."},
    ],
    "gt_answer": {"whitelist": [["12"]]},
}


@pytest.fixture
def dataset(tmp_path):
    files = {"dataset.json": json.dumps({"7": TASK}), "toolmeta.json": json.dumps(TOOLS)}
    return write_files(tmp_path / "gta", files)["dataset.json"]


@pytest.fixture
def step_by_step(chat_server, dataset, tmp_path):
    def metrics(replies, **options):
        chat_server.queue += replies
        agent = {"agent": "react", "model": "m", "base_url": chat_server.url, "mode": "step-by-step", **options}
        found = gta_grader.run(dataset, agent, out=tmp_path / "out", judge="none").summary.runs["react"].metrics
        record = tmp_path / "out/runs/react/7/prediction.json"
        alone = gta_grader.grade(dataset, record, out=tmp_path / "again", judge="none").summary.runs["prediction"]
        assert alone.metrics == found
        return [found[name] for name in ("inst_acc", "tool_acc", "arg_acc", "summ_acc")]

    return metrics


def test_each_step_is_predicted_from_the_reference_before_it(step_by_step, chat_server):
    replies = [calling(("Calculator", {"sum": "1"})), calling(CALLS[1]), "It is 12."]
    assert step_by_step(replies) == pytest.approx([200 / 3, 50, 50, 100])
    first, second, last = (json.dumps(request.body) for request in chat_server.requests)
    assert ("About OCR." in first, "About Plot." in first, "image/menu.jpg" in first) == (True, False, True)
    assert ("Beer 6" in first, "Beer 6" in second, "2*6" in second, "2*6" in last) == (False, True, False, True)
    assert ("no more tools" in second, "no more tools" in last, "Twelve" in last) == (False, True, False)


def test_steps_as_react_text_and_an_unusable_reply(step_by_step):
    replies = ['Action: OCR\nAction Input: {"image": "image/menu.jpg"}', completion(""), "Final Answer: 13"]
    assert step_by_step(replies, calls="text") == pytest.approx([200 / 3, 50, 50, 0])


def test_end_to_end_offers_only_the_tasks_tools(chat_server, dataset, tmp_path, monkeypatch):
    async def answer(_):
        return "Beer 6"

    async def tools(*_):
        return [
            Tool(name, "", closed_schema({one["inputs"][0]["name"]: {}}, []), answer) for name, one in TOOLS.items()
        ]

    monkeypatch.setattr(ToolServer, "tools", tools)
    write_files(dataset.parent, {"image/menu.jpg": "pixels"})
    agent = {"agent": "react", "model": "m", "base_url": chat_server.url}
    with pytest.raises(InputError, match="needs the option tool_server"):
        gta_grader.run(dataset, agent, judge="none", out=tmp_path / "out")
    chat_server.queue += [calling(CALLS[0]), "It is 12."]
    results = gta_grader.run(dataset, {**agent, "tool_server": chat_server.url}, judge="none", out=tmp_path / "out")
    metrics = results.summary.runs["react"].metrics
    assert (metrics["ans_acc"], metrics["p_f1"], metrics["l_f1"]) == (100, 100, 0)
    assert [tool["function"]["name"] for tool in chat_server.requests[0].body["tools"]] == ["OCR", "Calculator"]
