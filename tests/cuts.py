"""What the trial runs put in place of a notebook's names, once a cell has defined them.

Each entry maps a name to a function from its value to its replacement.
"""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np


def fewer(**counts):
    return lambda size: replace(size, **counts)


def tiled(position, count):
    """Compute for the first few rows of one argument, and repeat the answers for the others."""

    def cut(function):
        def shortened(*given):
            rows = np.arange(len(given[position])) % count
            result = function(*given[:position], given[position][:count], *given[position + 1 :])
            return tuple(part[rows] for part in result) if type(result) is tuple else result[rows]

        return shortened

    return cut


def first_and_last(plan):
    def shortened(*given):
        steps = plan(*given)
        return [steps[0], steps[-1]]

    return shortened


def longest_batches(batches):
    return lambda *given: sorted(batches(*given), key=lambda pair: pair[1].size)[-2:]


def few_training_reviews(inputs):
    training = inputs.__globals__["kept"]
    return lambda trial, rows: inputs(trial, rows[:500] if len(rows) == len(training) else rows)


def two_steps(fine_tune):
    """A step on tiny texts makes the optimiser's state. One on the longest shows the peak."""

    def shortened(model, recipe, texts, *rest):
        longest = sorted(texts, key=len)[-recipe.batch :]
        both = [text[:1] for text in longest] + longest
        yield 11 * next(fine_tune(model, recipe, both, *rest))  # Enough losses to smooth.

    return shortened


# The dry run keeps a profile's models and batches, and takes only a few steps.
CUTS = {
    "hm3": {"SIZE": fewer(trial_steps=24, final_steps=10, repeats=1)},
    "hm4": {"plan": first_and_last, "predict": tiled(1, 250)},
    "hm5": {
        **dict.fromkeys(["CLASSIC_EPOCHS", "FEW_EPOCHS", "EPOCHS", "TASK_SENTENCES"], lambda _: 1),
        "HELD_OUT": lambda _: 125,
        "batches": longest_batches,
    },
    "bonus2": dict.fromkeys(
        ["DENSE_EPOCHS", "TRIAL_EPOCHS", "FINAL_EPOCHS", "TASK_EPOCHS", "RELU_RUNS"], lambda _: 1
    ),
    "bonus3": {
        "SIZE": lambda size: replace(size, shares=size.shares[:1]),
        "Progress": lambda _: SimpleNamespace(over=lambda items, label: items[:6]),  # Six letters.
    },
    "ca0": {
        **dict.fromkeys(
            ["REAL_EPOCHS", "TRIAL_EPOCHS", "EPOCHS", "FIT_EPOCHS", "TAIL_EPOCHS", "SEEDS"],
            lambda _: 1,
        ),
        "TAIL_SEEDS": lambda _: 2,
        "training_batches": lambda batches: lambda *given: [next(batches(*given))],
        "logits_of": tiled(1, 50),
    },
    "ca1": dict.fromkeys(["FIT_STEPS", "TRIAL_STEPS", "FINAL_STEPS", "TASK_STEPS"], lambda _: 50),
    "ca2": {"SIZE": fewer(epochs=1, repeats=1), "extract": tiled(0, 4)},
    "ca3": {
        **dict.fromkeys(["EPOCHS", "FINAL_EPOCHS"], lambda _: 1),
        "inputs": few_training_reviews,
        "bucketed": lambda bucketed: lambda *given: bucketed(*given)[:5],
    },
    "ca4": {"fine_tune": two_steps, "read": tiled(1, 4)},
    "ca5": {
        **dict.fromkeys(["UPDATES", "MATCH_GAMES", "GENERATIONS", "STEPS"], lambda _: 2),
        **dict.fromkeys(["SIMULATIONS", "LONG_SIMULATIONS", "TASK_STEPS"], lambda _: 8),
        "PRACTICE_SIMULATIONS": lambda _: 2,
    },
    "ca6": {
        **dict.fromkeys(["CARTPOLE_STEPS", "ATARI_STEPS"], lambda _: 128),
        **dict.fromkeys(["REPEATS", "CHECKPOINTS", "TEST_GAMES"], lambda _: 2),
        "GAME_FRAMES": lambda _: 100,
    },
    "ca7": {
        **dict.fromkeys(["DIGIT_STEPS", "BEAT_STEPS", "TASK_STEPS", "REPEATS"], lambda _: 1),
        "METHODS": lambda methods: methods | {"Neighbours": tiled(1, 50)(methods["Neighbours"])},
    },
    "gan": dict.fromkeys(
        ["CLASSIC_ROUNDS", "COLLAPSE_ROUNDS", "STEADY_ROUNDS", "TASK_ROUNDS"], lambda _: 40
    ),
    "language": {
        **dict.fromkeys(["LSTM_TRIAL", "GPT_TRIAL", "LONG_RUN", "TASK"], fewer(steps=2)),
        "SAMPLE_LENGTH": lambda _: 60,
        "ORDERS": lambda _: [1, 3],
        "WRITING_ORDER": lambda _: 3,
        "WATCHED": lambda _: 4000,
        "network_bits": lambda bits: lambda run, at: np.resize(bits(run, at[:512]), len(at)),
    },
    "rbm": {"SIZE": fewer(epochs=2, rival_epochs=(1, 2), temperatures=50)},
    "stock": {"SIZE": fewer(files=10, batches=10, steps=35)},
}


# The untrained run disables Keras's and PyTorch's optimisers. These notebooks step by themselves.
STILL = {
    "ca0": {"muon_update": lambda _: lambda *given, **options: None},
    "hm4": {"muon_update": lambda _: lambda *given: None},
    "hm5": {"muon_update": lambda _: lambda *given: None},
    "language": {"muon_update": lambda _: lambda *given: None},
    "hm2": {"sgd_epoch": lambda _: lambda gradient, w, *given: w},
    "hm3": {"plan": lambda plan: lambda steps, first_rate, repeat=0: plan(steps, 0.0, repeat)},
    "bonus1": {"local_descent": lambda _: lambda gradient, w, *given, **options: w},
    "rbm": {"trained_and_measured": lambda fit: lambda recipe: fit(replace(recipe, rate=1e-12))},
}
