from gta_grader.evidence import Evidence
from gta_grader.model import Checkpoint, Submission, Task
from tests.conftest import write_files


def test_a_folder_gives_neither_results_nor_answers_nor_the_work(tmp_path, library):
    names = ["data/a.csv", "key.csv", ".env", "out/store.sqlite", "out/results.jsonl", "run/t/mine.csv"]
    files = write_files(tmp_path, {name: name for name in names})
    leaf = Checkpoint(id="a", requirement="It matches.", check={"type": "table_equals", "reference": "key.csv"})
    task = Task(id="t", goal="Count.", inputs=(".",), checkpoints=(leaf,), folder=tmp_path)
    evidence = Evidence(task, Submission(files={"mine.csv": files["run/t/mine.csv"]}), library)
    assert [[one.name for one in part] for part in (evidence.inputs, evidence.files)] == [["data/a.csv"], ["mine.csv"]]
