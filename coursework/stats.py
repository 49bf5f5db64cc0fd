"""How far a measured figure can be trusted."""

import numpy as np
from numpy.typing import ArrayLike


def margin(values: ArrayLike) -> float:
    """Half the width of a 95% interval for the mean of many independent values."""
    values = np.asarray(values, dtype=float)
    return float(1.96 * values.std(ddof=1) / np.sqrt(values.size))


def seed_margin(values: ArrayLike) -> float:
    """The same for a few values, such as one for each seed, by Student's t."""
    from scipy.stats import t

    values = np.asarray(values, dtype=float)
    return float(t.ppf(0.975, values.size - 1) / 1.96 * margin(values))


def spread(values: ArrayLike, spec: str = ".1%") -> str:
    """The mean of a few runs, and their standard deviation where there are several."""
    values = np.asarray(values, dtype=float)
    return f"{values.mean():{spec}}" + (
        f" ± {values.std(ddof=1):{spec}}" if values.size > 1 else ""
    )


def percent(outcomes: ArrayLike) -> str:
    """The mean of many outcomes, such as right and wrong answers, with its 95% interval."""
    return f"{np.asarray(outcomes, dtype=float).mean():.1%} ± {margin(outcomes):.1%}"
