import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from gta_grader.model import CannotGrade
from gta_grader.runtime import similarity
from gta_grader.runtime.similarity import SETTING, Similarity
from gta_grader.runtime.store import Store

CAT = "A cat sleeps on the sofa."


@pytest.fixture(scope="module")
def store():
    return Store()


@pytest.fixture(scope="module")
def similar(store):
    return Similarity(store)


def test_the_model_agrees_with_sentence_transformers(similar, shared):
    lines = map(json.loads, (shared / "gta/oracle/atomic/similarity.jsonl").read_text().splitlines())
    known = sorted((line for line in lines if line["sim"] < 1), key=lambda line: len(line["a"] + line["b"]))
    chosen = [known[0], known[len(known) // 2], known[-1]]
    scores = similar([(line["a"], line["b"]) for line in chosen])
    assert scores == pytest.approx([line["sim"] for line in chosen], abs=1e-4)


def test_meaning_counts_and_a_rerun_needs_no_model(similar, store, monkeypatch):
    pairs = [(CAT, "The kitten is napping on a couch."), (CAT, "Revenue fell in August. \ud800"), (CAT, "")]
    with ThreadPoolExecutor(3) as threads:
        scores = [score for (score,) in threads.map(lambda pair: similar([pair]), pairs)]
    assert scores[0] > 0.6 > 0.2 > max(scores[1:]) >= min(scores) >= 0
    monkeypatch.setattr(Similarity, "_loaded", lambda _: pytest.fail("the model was loaded"))
    assert Similarity(store)([*pairs, ("new", "new")]) == [*scores, 1]


def test_a_text_is_cut_at_384_tokens(similar):
    assert similar([("cat " * 382, "cat " * 382 + "dog " * 100_000)]) == pytest.approx([1], abs=1e-6)


def test_a_model_that_cannot_be_fetched_is_tried_once(monkeypatch):
    attempts = []

    def fail(model, progress):
        attempts.append(model)
        raise OSError("no route")

    monkeypatch.setattr(similarity, "model_files", fail)
    offline = Similarity(Store())
    for text in "ab":
        with pytest.raises(CannotGrade, match=f"no route.*{SETTING}"):
            offline([(CAT, text)])
    assert len(attempts) == 1
