import gta_grader
from tests.conftest import ROOT
from tests.test_docs import blocks


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("rubrics", "fixtures"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.setenv("EVAL_OPENAI_MODEL", "none")
    gta_grader.grade("rubrics/sales-review", "fixtures/flawed", out="out")
    names = {"__name__": "manual"}
    for example in (*blocks("docs/exports.md", "python"), *blocks("docs/integrations.md", "python")):
        exec(example, names)
    names["test_the_review"]()
    assert "FAIL august" in capsys.readouterr().out
    assert "sales-review" in [sample.id for sample in names["reports"]().dataset]
