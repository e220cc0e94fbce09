"""The store, loading and failure."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from gta_grader.judges.embedded import EmbeddedJudge
from gta_grader.judges.embedded import judge as judge_module
from gta_grader.judges.embedded.download import DEFAULT_MODEL, SETTING
from gta_grader.runtime import extras
from gta_grader.runtime.hub import model_files
from gta_grader.runtime.store import Store
from tests.conftest import write_files
from tests.judges.embedded.cases import FACT
from tests.judges.embedded.conftest import ask, scores


def judge_without_a_model(store, monkeypatch):
    judge = EmbeddedJudge(store)
    monkeypatch.setattr(judge, "_load", lambda: pytest.fail("the model was loaded"))
    return judge


def test_importing_and_constructing_load_nothing_heavy():
    code = """
import sys
from gta_grader.judges.embedded import EmbeddedJudge
EmbeddedJudge(None)
print({"numpy", "tokenizers", "huggingface_hub"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_unchanged_rerun_loads_no_model_and_an_edit_is_judged_afresh(judge, evidence_of, monkeypatch):
    facts = FACT, "Prices rose.", "August had the lowest sales."
    first = ask(judge, evidence_of({"a.txt": FACT}), *facts)
    assert [verdict.score for verdict in first] == [10, 0, None]
    assert ask(judge_without_a_model(judge._store, monkeypatch), evidence_of({"a.txt": FACT}), *facts) == first
    assert scores(judge, evidence_of({"a.txt": "Prices rose."}), *facts[:2]) == [0, 10]


def test_work_with_no_text_scores_zero_without_the_model(evidence_of, monkeypatch):
    evidence = evidence_of({"empty.txt": " \n", "report.pdf": b"%PDF-1.7 cut off"})
    (verdict,) = ask(judge_without_a_model(Store(), monkeypatch), evidence, FACT)
    assert verdict.score == 0


def test_a_fact_not_found_in_partly_unread_work_is_ungraded(judge, evidence_of):
    evidence = evidence_of({"a.txt": FACT})
    evidence.files[0]._shelf._documents["a.txt"] = replace(evidence.files[0].document, gaps=("page 2 is a scan",))
    found, absent = ask(judge, evidence, FACT, "Prices rose.")
    assert (found.score, absent.score) == (10, None)
    assert "a.txt: page 2 is a scan" in absent.reason
    assert scores(judge, evidence_of({"a.txt": FACT}), "Prices rose.") == [0]


def test_a_missing_extra_gives_the_command(evidence_of, monkeypatch):
    monkeypatch.setattr(extras, "is_installed", lambda module: False)
    (verdict,) = ask(EmbeddedJudge(Store()), evidence_of({"a.txt": FACT}), FACT)
    assert verdict.score is None
    assert 'pip install ".[embedded]"' in verdict.reason


def test_a_failed_download_is_tried_once_and_not_stored(judge, evidence_of, monkeypatch):
    attempts = []

    def fail(model, progress):
        attempts.append(model)
        raise OSError("no route\nand a long story")

    monkeypatch.setattr(judge_module, "model_files", fail)
    offline = EmbeddedJudge(judge._store)
    verdicts = [ask(offline, evidence_of({name: FACT}), FACT)[0] for name in ("a.txt", "b.txt")]
    assert attempts == [DEFAULT_MODEL]
    assert all(one.score is None and SETTING in one.reason and "\n" not in one.reason for one in verdicts)
    assert scores(judge, evidence_of({"a.txt": FACT}), FACT) == [10]


def test_a_cached_model_needs_no_network(network):
    code = f"""
import socket
socket.socket.connect = socket.getaddrinfo = lambda *_, **__: exit("the network was used")
from gta_grader.runtime.hub import model_files
print(model_files({DEFAULT_MODEL!r}, False).weights.is_file())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"


def test_a_folder_serves_as_the_model(tmp_path, evidence_of, monkeypatch):
    (folder := tmp_path / "model").mkdir()
    for file in model_files(DEFAULT_MODEL, progress=False):
        (folder / file.name).symlink_to(file)
    monkeypatch.setenv(SETTING, os.fspath(folder))
    (verdict,) = ask(EmbeddedJudge(Store()), evidence_of({"a.txt": FACT}), FACT)
    assert (verdict.score, verdict.by) == (10, str(folder))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config.json": "{}"}, "the folder has no tokenizer.json"),
        ({"config.json": '{"model_type": "t5"}', "tokenizer.json": "", "model.safetensors": ""}, "not a DeBERTa-v3"),
    ],
)
def test_a_folder_with_no_such_model_is_named(tmp_path, evidence_of, monkeypatch, files, cause):
    write_files(tmp_path / "model", files)
    monkeypatch.setenv(SETTING, os.fspath(tmp_path / "model"))
    (verdict,) = ask(EmbeddedJudge(Store()), evidence_of({"a.txt": FACT}), FACT)
    assert verdict.score is None
    assert cause in verdict.reason
