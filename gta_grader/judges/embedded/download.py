"""Which model the embedded judge fetches."""

import os

SETTING = "GTA_GRADER_EMBEDDED_MODEL"
DEFAULT_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def chosen_model() -> str:
    return os.environ.get(SETTING, "").strip() or DEFAULT_MODEL
