from durations import parse


def test_what_worked_before():
    assert [parse(text) for text in ("90s", "15m", " 2h ", "2H")] == [90, 900, 7200, 7200]
