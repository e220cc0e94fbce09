import pytest

from gta_grader import InputError
from gta_grader.runtime.endpoint import find_endpoint

OPENAI, OURS, THEIRS = "https://api.openai.com/v1", "https://judge.example/v1", "https://agent.example/v1"


@pytest.mark.parametrize(
    ("environment", "name", "base_url", "expected"),
    [
        ({"OPENAI_API_KEY": "o"}, "m", None, (OPENAI, "o")),
        ({"OPENAI_API_KEY": "o", "EVAL_OPENAI_API_KEY": "e"}, "m", None, (OPENAI, "e")),
        ({"OPENAI_API_KEY": "o"}, "m", OURS, (OURS, None)),
        ({"OPENAI_API_KEY": "o", "OPENAI_BASE_URL": THEIRS}, "m", None, (THEIRS, "o")),
        ({"OPENAI_API_KEY": "o", "OPENAI_BASE_URL": THEIRS, "EVAL_OPENAI_BASE_URL": OURS}, "m", None, (OURS, None)),
        ({"EVAL_OPENAI_API_KEY": " e\n"}, "m", f"{OURS}/chat/completions/", (OURS, "e")),
        ({}, "m", f"{OURS}/?api-version=1", (f"{OURS}?api-version=1", None)),
        ({"EVAL_OPENAI_API_KEY": "e"}, f"m@{THEIRS}", OURS, (THEIRS, None)),
    ],
)
def test_a_key_goes_only_to_its_own_server(monkeypatch, environment, name, base_url, expected):
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    endpoint = find_endpoint(name, base_url)
    assert (endpoint.model, endpoint.base_url, endpoint.api_key) == ("m", *expected)


@pytest.mark.parametrize(
    ("environment", "base_url", "cause"),
    [
        ({}, "localhost:11434", "must start with http"),
        ({}, "http://localhost:port/v1", "must start with http"),
        ({"EVAL_OPENAI_API_KEY": "e", "OPENAI_BASE_URL": THEIRS}, None, "different servers"),
        ({"EVAL_OPENAI_API_KEY": "“e”"}, None, "curly quote"),
    ],
)
def test_a_bad_set_up_is_named(monkeypatch, environment, base_url, cause):
    for variable, value in environment.items():
        monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=cause):
        find_endpoint("m", base_url)


def test_a_password_in_the_address_is_never_shown():
    assert find_endpoint("m", "https://ann:secret@judge.example/v1?key=secret").public_url == OURS
