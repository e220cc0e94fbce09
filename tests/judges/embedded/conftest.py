import asyncio

import pytest

from gta_grader.judges.embedded import EmbeddedJudge
from gta_grader.judges.embedded.download import DEFAULT_MODEL, SETTING
from gta_grader.judges.embedded.network import Network
from gta_grader.model import Checkpoint, Node
from gta_grader.runtime.hub import model_files
from gta_grader.runtime.store import Store


@pytest.fixture(autouse=True)
def _default_model(monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)


@pytest.fixture(scope="session")
def network():
    return Network(model_files(DEFAULT_MODEL, progress=False))


@pytest.fixture
def judge(network, monkeypatch):
    """A new judge on the real model, which is loaded once for all tests."""
    judge = EmbeddedJudge(Store())
    monkeypatch.setattr(judge, "_load", lambda: network)
    return judge


def ask(judge, evidence, *facts, **leaf):
    leaves = [Node(Checkpoint(id=str(number), fact=fact, **leaf)) for number, fact in enumerate(facts)]
    verdicts = asyncio.run(judge.judge(evidence, leaves))
    return [verdicts[str(number)] for number in range(len(facts))]


def scores(*arguments, **leaf):
    return [verdict.score for verdict in ask(*arguments, **leaf)]
