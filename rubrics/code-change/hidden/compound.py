from durations import parse


def test_two_parts():
    assert parse("1h30m") == 5400


def test_three_parts():
    assert parse("2h5m10s") == 7510


def test_spaces_between_parts():
    assert parse("1h 30m") == 5400
