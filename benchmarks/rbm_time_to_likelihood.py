"""Seconds until the RBM notebook's CD-1 matches scikit-learn's best validation likelihood.

scikit-learn gets the best of ten settings, and is charged for that one run. CD-1 keeps the
notebook's default rate and decay. Times and likelihoods are medians over three seeds.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from _course import Result, load, outcome, report, sized, time_to, timed
from sklearn.datasets import load_digits

RBM = load("rbm")
BITS = np.random.default_rng(1).permutation(load_digits().data > 8).astype("float32")
VALID, REST = np.split(BITS, [300])
SEEDS = range(sized(3, brief=1))
RIVALS = [
    RBM["Rival"](rate, epochs, batch)
    for batch, rates, lengths in [
        (10, (0.01, 0.03), (100, 300)),
        (150, (0.05, 0.08, 0.12), (300, 1000)),
    ]
    for rate in rates
    for epochs in lengths
]


def likelihood(model: Any) -> float:
    log_z = RBM["estimated_log_z"](model, RBM["SIZE"].temperatures, number=0)
    return float(RBM["log_likelihoods"](RBM["Measured"](model, log_z), VALID).mean())


def medians(results: list[Result]) -> Result:
    seconds, score = np.median(results, axis=0)
    return float(seconds), float(score)


def by_rival(rival: Any) -> Result:
    runs = [timed(RBM["train_rival"], replace(rival, seed=seed)) for seed in SEEDS]
    return medians([(seconds, likelihood(model)) for seconds, model in runs])


def by_notebook(target: float, seed: int) -> Result:
    def train(epochs: int) -> Any:
        return RBM["train"](replace(RBM["OURS"]["CD-1"], epochs=epochs, seed=seed))

    return time_to(target, (16, 32, 64, 128, 256, 512, 1024), train, likelihood)


def compare(count: int) -> str:
    RBM["v_train"] = REST[:count]
    best = max(map(by_rival, sized(RIVALS, brief=RIVALS[:1])), key=lambda result: result[1])
    target = best[1]
    ours = medians([by_notebook(target, seed) for seed in SEEDS])
    return outcome(f"{count:,} images", ours, best, target)


if __name__ == "__main__":
    report(compare, sized([300, 1_497], brief=[20]))
