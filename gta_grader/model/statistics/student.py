"""Student's t distribution. Every grading needs it, and SciPy takes longer to import than a small grading takes."""

from functools import lru_cache
from math import exp, lgamma, log, log1p

ALPHA = 0.05
# The normal quantile for that.
Z = 1.959963984540054
_PRECISION = 1e-13


def two_sided_p(t: float, freedom: float) -> float:
    square = t * t
    if square < _PRECISION**2:
        return 1.0
    half, total = freedom / 2, freedom + square
    log_beta = lgamma(half) + lgamma(0.5) - lgamma(half + 0.5)
    front = exp(log(square / total) / 2 - half * log1p(square / freedom) - log_beta)
    # The fraction converges quickly only below the beta distribution's mean.
    if freedom / total < (half + 1) / (half + 2.5):
        return front / half * _beta_fraction(half, 0.5, freedom / total)
    return 1 - 2 * front * _beta_fraction(0.5, half, square / total)


@lru_cache(maxsize=4096)
def critical_t(freedom: float, alpha: float = ALPHA) -> float:
    low, high = 0.0, 4.0
    while two_sided_p(high, freedom) > alpha:
        low, high = high, 2 * high
    while high - low > 1e-9 * high:
        middle = (low + high) / 2
        low, high = (middle, high) if two_sided_p(middle, freedom) > alpha else (low, middle)
    return high


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Lentz's method."""
    value, upper, lower = 1.0, 1.0, 0.0
    for step in range(1, 10_000):
        m = step // 2
        factor = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = factor * x / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        value *= upper * lower
        if step % 2 and abs(upper * lower - 1) < _PRECISION:
            break
    return 1 / value
