"""A distance of 1.9 m is nearly right for 2 m, though no digit is. So the target is a spread of numbers."""

import math
import re
from statistics import NormalDist

from .data import Example

SPREAD_SHARE = 0.08
SAMPLES = 41


def metres_in(example: Example) -> float:
    """0 unless the example asks one distance, and its answer is a plain number."""
    is_distance = example.measure == 'distance' and len(example.messages) == 2
    return float(example.answer) if is_distance and re.fullmatch(r'\d{1,3}(\.\d+)?', example.answer) else 0


def numbers_near(metres: float) -> list[str]:
    """Equally likely answers, to two digits."""
    spread = NormalDist(0, SPREAD_SHARE)
    near = [metres * math.exp(spread.inv_cdf((index + 0.5) / SAMPLES)) for index in range(SAMPLES)]
    return [f'{float(f"{value:.2g}"):g}' for value in near]
