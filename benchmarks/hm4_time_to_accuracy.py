"""Seconds of training until CIFAR-10 validation accuracy reaches 80%: HM4 against the textbook.

Both sides get the same split, process and kernels. The clock covers building, tracing and
training, and stops during validation.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np

from coursework import data, hardware
from coursework.keras_setup import keras, layers
from coursework.publish.notebooks import definitions

HM4 = definitions(Path(__file__).parents[1] / "homework" / "hm4_cnn.ipynb")

Split = tuple[np.ndarray, np.ndarray]


def accuracy(model: keras.Model, valid: Split) -> float:
    return float(np.mean(HM4["logits"](model, valid[0]).argmax(axis=1) == valid[1]))


def ours(train: Split, valid: Split, target: float) -> tuple[float, float]:
    """The schedule must know its length, so a miss starts again longer, and is charged for both."""
    recipe = HM4["Recipe"](
        partial(HM4["fast_network"], train[0], widths=(32, 64, 96)),
        partial(HM4["Muon"], rate=0.12),
        batch=200,
        smoothing=0.2,
    )
    seconds = 0.0
    for epochs in (1, 2, 4, 8):
        started = time.perf_counter()
        *_, (model, _) = HM4["train"](recipe, *train, [32] * epochs, f"HM4, {epochs} epochs")
        seconds += time.perf_counter() - started
        if (score := accuracy(model, valid)) >= target:
            break
    return seconds, score


def textbook(train: Split, valid: Split, target: float, epochs: int) -> tuple[float, float]:
    """Two normalised convolutions at each of three widths, dropout, flips, Adam, batches of 64."""
    keras.config.set_dtype_policy("float32")
    keras.utils.set_random_seed(HM4["SEED"])
    started, seconds = time.perf_counter(), 0.0
    stack = [keras.Input((32, 32, 3)), layers.Rescaling(1 / 255), layers.RandomFlip("horizontal")]
    for width in (32, 64, 128):
        for _ in range(2):
            convolution = layers.Conv2D(width, 3, padding="same", use_bias=False)
            stack += [convolution, layers.BatchNormalization(), layers.ReLU()]
        stack += [layers.MaxPooling2D(), layers.Dropout(0.25)]
    model = keras.Sequential([*stack, layers.Flatten(), layers.Dense(10)])
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    for epoch in range(1, epochs + 1):
        model.fit(*train, batch_size=64, verbose=0)
        seconds += time.perf_counter() - started
        score = accuracy(model, valid)
        print(f"Textbook, epoch {epoch}: {score:.1%} after {seconds:.0f} s", flush=True)
        if score >= target:
            break
        started = time.perf_counter()
    return seconds, score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", type=float, default=0.8)
    parser.add_argument("--epochs", type=int, default=30, help="when the textbook gives up")
    options = parser.parse_args()
    cifar = data.cifar10()
    held_out, kept = np.split(np.random.default_rng(HM4["SEED"]).permutation(50_000), [10_000])
    train, valid = ((cifar.x_train[rows], cifar.y_train[rows]) for rows in (kept, held_out))
    print(hardware.describe(), keras.config.dtype_policy().name)
    seconds, score = ours(train, valid, options.target)
    print(f"HM4: {score:.1%} after {seconds:.0f} s", flush=True)
    if score < options.target:
        raise SystemExit("HM4 missed the target, so there is no ratio.")
    slow_seconds, slow_score = textbook(train, valid, options.target, options.epochs)
    bound = "more than " if slow_score < options.target else ""
    print(f"HM4 is {bound}{slow_seconds / seconds:.1f} times sooner")


if __name__ == "__main__":
    main()
