import json

import pytest

from tests.conftest import write_files

TASKS = {
    "file": [
        {"id": "total", "weight": 3, "check": {"type": "contains", "path": "notes/report.md", "text": "4150"}},
        {"id": "said", "check": {"type": "contains", "path": "final.txt", "text": "done"}},
    ],
    "judged": [{"id": "fruit", "requirement": 'It says "apple".'}],
    "calls": [
        {"id": "looked", "check": {"type": "tool_calls", "calls": [{"tool": "look_up", "arguments": {"city": "Lima"}}]}}
    ],
}


@pytest.fixture(autouse=True)
def _offline_and_fresh(monkeypatch, tmp_path):
    for name in ("DO_NOT_TRACK", "PYDANTIC_AI_NO_VERSION_CHECK", "PYDANTIC_AI_NO_BANNER", "LOGFIRE_IGNORE_NO_CONFIG"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("HARBOR_TELEMETRY", "0")
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))


@pytest.fixture
def rubrics(tmp_path):
    tasks = [{"id": name, "goal": f"Do the {name} task.", "checkpoints": tree} for name, tree in TASKS.items()]
    tasks[0]["inputs"] = ["data/orders.csv"]
    return str(
        write_files(tmp_path / "rubrics", {"all.json": json.dumps(tasks), "data/orders.csv": "sum\n4150\n"})["all.json"]
    )


@pytest.fixture
def judge(chat_server, request):
    """A name of its own, since a later test's server may have the same port, and graders are shared."""
    return f"scripted-{abs(hash(request.node.nodeid))}@{chat_server.url}"
