from benchmarks import gaming


def test_no_attempt_passes_the_embedded_judge_and_honest_work_does(tmp_path):
    passed = gaming.run(tmp_path)
    assert len(gaming.attempts()) >= 30
    assert [name for name, success in passed.items() if success] == list(gaming.honest_answers())
