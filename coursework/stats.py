"""How far a measured figure can be trusted."""

import numpy as np
from numpy.typing import ArrayLike


def margin(values: ArrayLike) -> float:
    """Half the width of a 95% interval for the mean of many independent values."""
    values = np.asarray(values, dtype=float)
    return float(1.96 * values.std(ddof=1) / np.sqrt(values.size))


def percent(outcomes: ArrayLike) -> str:
    """The mean of many outcomes, such as right and wrong answers, with its 95% interval."""
    return f"{np.asarray(outcomes, dtype=float).mean():.1%} ± {margin(outcomes):.1%}"
