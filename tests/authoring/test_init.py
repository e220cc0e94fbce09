import shlex

import gta_grader
from gta_grader.api.linting import lint
from gta_grader.cli import main
from tests.conftest import ROOT, write_files


def test_the_printed_command_grades_the_starter_in_full(tmp_path, capsys):
    folder = tmp_path / "my rubric"
    assert main(["init", str(folder)]) == 0
    assert main(shlex.split(capsys.readouterr().out.splitlines()[-1])[1:]) == 0
    (result,) = gta_grader.Results(folder / "out")
    assert (result.score, [one.id for one in result.checkpoints if one.leaf and not one.passed]) == (7.5, ["best"])

    schema = (folder / "rubric.yaml").read_text().splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    assert (folder / schema).read_text() == (ROOT / "docs/rubric.schema.json").read_text()
    assert lint(folder).findings == []


def test_nothing_is_written_if_any_file_exists(tmp_path, capsys):
    mine = write_files(tmp_path, {"rubric.yaml": "mine"})["rubric.yaml"]
    assert main(["init", str(tmp_path)]) == 2
    assert "rubric.yaml: exists" in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")
