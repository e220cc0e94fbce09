from durations import parse


def is_refused(text):
    try:
        parse(text)
    except ValueError:
        return True
    return False


def test_number_with_no_unit():
    assert is_refused("1h30")


def test_words_after_a_duration():
    assert is_refused("5m later")
