"""Reads durations such as `90s`, `15m` and `2h`."""

import re
import sys

SECONDS = {"s": 1, "m": 60, "h": 3600}


def parse(text):
    """The duration in seconds."""
    found = re.match(r"(\d+)([smh])", text.strip().lower())
    if not found:
        raise ValueError(f"not a duration: {text!r}")
    return int(found[1]) * SECONDS[found[2]]


if __name__ == "__main__":
    print(parse(sys.argv[1]))
