"""The options that choose and limit the judge, for every command that asks a model."""

import argparse
from typing import Any

_SETTINGS = (
    *("judge", "base_url", "concurrency", "context_tokens", "timeout", "max_cost", "price"),
    *("threshold", "batch_size", "samples", "pictures", "allow_unsandboxed"),
)


def add_model_options(parser: argparse.ArgumentParser, judge_help: str) -> None:
    about = "The key is read from EVAL_OPENAI_API_KEY; a local server needs none."
    add = parser.add_argument_group("model", about).add_argument
    add("--judge", action="append", metavar="MODEL", help=judge_help)
    add("--base-url", metavar="URL", help="any OpenAI-compatible server (default: EVAL_OPENAI_BASE_URL, or OpenAI)")
    add("--concurrency", type=int, metavar="N", help="most requests in flight (default 16)")
    add("--context-tokens", type=int, metavar="N", help="the most context that a request may use (default 128000)")
    add("--timeout", type=float, metavar="SECONDS", help="longest wait for one reply (default 600)")
    add("--judge-option", action="append", type=parameter, metavar="KEY=VALUE", help="such as reasoning_effort=low")
    add("--max-cost", type=float, metavar="USD", help="stop asking at this cost; a rerun goes on from there")
    add("--price", type=_price, metavar="IN,OUT", help="USD for a million tokens, where the model's price is not known")


def add_judge_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(
        parser,
        "a chat model (default: EVAL_OPENAI_MODEL), or MODEL@URL; repeat for a panel. With no model, the embedded "
        "judge decides facts on this machine; `none` runs checks alone",
    )
    add = parser.add_argument_group("grading").add_argument
    add("--threshold", type=float, metavar="SCORE", help="a pass is above this, of 10 (default 7)")
    add("--batch-size", type=int, metavar="N", help="most leaves in a request; 1 judges each alone (default 20)")
    add("--samples", type=int, metavar="N", help="ask each model N times and take the median (default 1)")
    add("--pictures", type=int, metavar="N", help="most pictures in a request; 0 for a text-only model (default 20)")
    add("--allow-unsandboxed", action="store_true", default=None, help="run code checks even where no sandbox works")


def judge_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Keyword arguments for the Python API, which holds the defaults."""
    given = {name: value for name, value in vars(options).items() if name in _SETTINGS and value is not None}
    return given | {"judge_options": dict(options.judge_option or ())}


def parameter(text: str) -> tuple[str, object]:
    import json

    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("write KEY=VALUE, such as temperature=0")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _price(text: str) -> tuple[float, float]:
    try:
        for_input, for_output = map(float, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError("write two numbers, such as 1.25,10") from None
    return for_input, for_output
