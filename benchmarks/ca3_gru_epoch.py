"""Seconds for the first epoch of a GRU: CA3's length buckets against padding every review to 500.

The baseline is Keras's GRU and `fit`, with CA3's sizes, batch and optimiser. It runs without XLA
and with it, and the faster counts. All clocks include tracing and compiling. A process's first use
of XLA is slow, whoever makes it, so the two sides that use it count with the middle of three turns.
"""

import math
from functools import partial
from statistics import median_low

import numpy as np
from _course import SEED, Result, load, outcome, report, run_cells, sized, timed

from coursework.keras_setup import keras, layers

CA3 = load("ca3")
VALID = sized(2_000, brief=50)
TURNS = sized(3, brief=1)


def in_buckets(rows: np.ndarray, valid: np.ndarray) -> Result:
    keras.utils.set_random_seed(SEED)
    model = CA3["new_model"]("GRU")
    rng = np.random.default_rng(SEED)
    seconds, _ = timed(lambda: CA3["gru_epoch"](model, CA3["buckets_of"](rows, rng)))
    print(f"  ours: {seconds:.1f} s", flush=True)
    return seconds, CA3["gru_right"](model, valid).mean()


def padded(rows: np.ndarray) -> np.ndarray:
    tokens, _ = CA3["padded"](CA3["select"](rows), CA3["LONGEST"], "before")
    return np.asarray(tokens)


def at_full_length(rows: np.ndarray, valid: np.ndarray, xla: bool) -> Result:
    keras.utils.set_random_seed(SEED)
    embedding = layers.Embedding(CA3["VOCABULARY"], CA3["WIDTH"])
    model = keras.Sequential([embedding, layers.GRU(CA3["UNITS"]["GRU"]), layers.Dense(1)])
    CA3["prepare"](model, CA3["RATES"]["GRU"], math.ceil(len(rows) / CA3["BUCKET"]), xla)
    fit = partial(model.fit, padded(rows), CA3["labels"][rows], CA3["BUCKET"], verbose=0)
    seconds, _ = timed(fit)
    right = (model.predict_on_batch(padded(valid))[:, 0] > 0) == CA3["labels"][valid]
    print(f"  baseline, {'with' if xla else 'without'} XLA: {seconds:.1f} s", flush=True)
    return seconds, np.mean(right)


def compare(count: int) -> str:
    rows, valid = CA3["kept"][-count:], CA3["held_out"][:VALID]
    ours = median_low(in_buckets(rows, valid) for _ in range(TURNS))
    compiled = median_low(at_full_length(rows, valid, CA3["XLA"]) for _ in range(TURNS))
    usual = min(compiled, at_full_length(rows, valid, xla=False))
    return outcome(f"{count:,} reviews", ours, usual)


if __name__ == "__main__":
    run_cells("ca3", "data")
    report(compare, sized([3_000, 12_000], brief=[50]))
