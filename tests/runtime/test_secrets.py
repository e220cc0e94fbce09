import pytest

from gta_grader.runtime.secrets import redact

TAIL = "a1B2" * 9


@pytest.mark.parametrize("prefix", ["sk-", "sk-ant-api03-", "ghp_", "glpat-", "hf_", "sk_live_", "tvly-dev-", "AIza"])
def test_a_key_of_known_shape_is_removed(prefix):
    assert redact(f"key: {prefix}{TAIL}, then") == "key: [redacted], then"


def test_a_signed_token_is_removed():
    assert redact(f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}") == "[redacted]"


@pytest.mark.parametrize(
    "text", ["hf_hub_download_with_progress_bar()", "a risk-adjusted-return-on-capital-2024", "Bearer bonds are rare"]
)
def test_ordinary_words_stay(text):
    assert redact(text) == text
