"""Seconds until a 2-D code classifies 92% of MNIST, and 97%: Bonus 2's network against usual ones.

All have the notebook's two heads, loss, training loop and probe, so only the encoder and its rate
differ. The first baseline to arrive counts. A line for 92% is the middle one of three seeds,
and that for 97% is one seed, on as many images as the notebook has.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from _course import ROOT, SEED, Result, load, outcome, report, sized, time_to, timed, winner

from coursework import data
from coursework.course import layout
from coursework.keras_setup import keras, layers

B2 = load("bonus2")
DIGITS = sized(data.mnist, brief=data.mnist_sample)()
SAVED_RUN = layout.find(ROOT, ["bonus2"])[0].read_text(encoding="utf-8")
[WEIGHT] = map(float, re.findall(r"Final model, λ = ([\d.]+)", SAVED_RUN))
VALID = sized(5_000, brief=100)
USUAL_RATE = 0.015  # The best for the baselines of those tried, from 0.005 to 0.03.
USUAL_STEPS = (100, 150, 200, 300, 400, 600, 800, 1200, 1600, 2400)

Encoder = Callable[[], keras.Model]


def dense() -> keras.Model:
    return B2["dense_stack"]([784, 256, 64, 2])


def around(*stack: keras.Layer) -> keras.Model:
    """An encoder with these layers between the image and two dense ones."""
    image = [keras.Input((784,)), layers.Reshape((28, 28, 1))]
    code = [layers.Flatten(), layers.Dense(128, "relu"), layers.Dense(2)]
    return keras.Sequential([*image, *stack, *code])


def pooling() -> keras.Model:
    first, second = (layers.Conv2D(filters, 3, activation="relu") for filters in (16, 32))
    return around(first, layers.MaxPooling2D(), second, layers.MaxPooling2D())


def strided(*augmentation: keras.Layer) -> keras.Model:
    first, second = (layers.Conv2D(filters, 5, 2, activation="relu") for filters in (16, 32))
    return around(*augmentation, first, second)


def shifted() -> keras.Model:
    return strided(layers.RandomTranslation(0.05, 0.05, fill_mode="constant"))


def with_heads(encoder: Encoder) -> Any:
    return B2["with_heads"](encoder())


def trained(build: Callable[[], Any], rate: float, seed: int, steps: int) -> Any:
    """The notebook trains for whole epochs, so it is given only as many images as the steps use."""
    x, y = B2["x_train"], B2["y_train"]
    steps = sized(steps, brief=1)
    epochs = math.ceil(steps * B2["BATCH"] / len(x))
    used = steps // epochs * B2["BATCH"]
    B2.update(x_train=x[:used], y_train=y[:used])
    model = B2["train"](build, WEIGHT, epochs, "Training", seed=seed, rate=rate)
    B2.update(x_train=x, y_train=y)
    return model


def accuracy(model: Any) -> float:
    method = B2["Method"](partial(B2["run"], model.encoder))
    return float(B2["score"](method, B2["x_valid"], B2["y_valid"]).correct.mean())


def baseline(encoders: Sequence[Encoder], target: float, fewest_steps: int, seed: int) -> Result:
    """The quickest single run that reaches the target, or else the most accurate."""
    lengths = [steps for steps in USUAL_STEPS if steps >= fewest_steps][: sized(None, brief=1)]
    runs = []
    soonest = math.inf
    for encoder in encoders:
        train = partial(trained, partial(with_heads, encoder), USUAL_RATE, seed)
        for steps in lengths:
            seconds, model = timed(train, steps)
            reached = accuracy(model)
            print(f"  {encoder.__name__}, {steps:,}: {reached:.3f} in {seconds:.1f} s", flush=True)
            runs.append((seconds, reached))
            if reached >= target:
                soonest = min(soonest, seconds)
            if seconds >= soonest:  # A longer run could not win.
                break
    return winner(runs, target)


def race(count: int, target: float, seed: int) -> tuple[Result, Result]:
    order = np.random.default_rng(seed).permutation(len(DIGITS.y_train))
    for part, rows in {"train": order[:count], "valid": order[-VALID:]}.items():
        B2[f"x_{part}"] = B2["rows_of"](DIGITS.x_train[rows])
        B2[f"y_{part}"] = DIGITS.y_train[rows]
    train = partial(trained, B2["convolutional_model"], B2["RATE"], seed)
    if target == 0.92:
        ours = time_to(target, (150, 300, 600), train, accuracy)
        return ours, baseline((strided, dense, pooling), target, fewest_steps=100, seed=seed)
    ours = time_to(target, (600, 1200), train, accuracy)
    return ours, baseline((shifted, pooling), target, fewest_steps=600, seed=seed)


def compare(size: tuple[int, float, int]) -> str:
    count, target, seeds = size
    races = [race(count, target, seed) for seed in range(SEED, SEED + seeds)]
    races.sort(key=lambda sides: sides[1][0] / sides[0][0])
    return outcome(f"{count:,} images, to {target:.0%}", *races[len(races) // 2], target)


if __name__ == "__main__":
    sizes = [(5_000, 0.92, 3), (20_000, 0.92, 3), (10_000, 0.97, 1)]
    report(compare, sized(sizes, brief=[(100, 0.92, 1), (100, 0.97, 1)]))
