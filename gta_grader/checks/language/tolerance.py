"""How far a number may be from the right one: an amount, or a share such as "1%"."""

from math import isfinite
from typing import Annotated

from pydantic import PlainValidator

# 0.1 + 0.2 is 0.3.
_FLOAT_NOISE = 1e-14


def _tolerance(value: object) -> float | str:
    try:
        amount = float(str(value).strip().removesuffix("%"))
    except ValueError:
        amount = -1
    if amount < 0 or not isfinite(amount):
        raise ValueError('must be an amount of 0 or more, or a share such as "1%"')
    return f"{amount:g}%" if "%" in str(value) else amount


Tolerance = Annotated[float | str, PlainValidator(_tolerance)]


def is_close(value: float, target: float, tolerance: float | str) -> bool:
    margin = abs(target) * float(tolerance[:-1]) / 100 if isinstance(tolerance, str) else tolerance
    return abs(value - target) <= margin + (abs(target) + margin) * _FLOAT_NOISE
