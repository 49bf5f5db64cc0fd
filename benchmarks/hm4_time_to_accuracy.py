"""Seconds of training until CIFAR-10 accuracy reaches a target: HM4 against a usual Keras network.

Both sides get the same split, process, kernels and precision. The baseline is charged only for its
last run, as if it had known how many epochs it needs.
"""

from functools import partial

import numpy as np
from _course import SEED, Result, attempts, load, outcome, report, sized, time_to

from coursework import data
from coursework.keras_setup import keras, layers

HM4 = load("hm4")
IMAGES = sized(data.cifar10, brief=data.painted_digits)()
WIDTHS = sized((32, 64, 128), brief=(8,))
BATCH = 64
EPOCHS = sized((2, 3, 4, 6), brief=(1,))  # The lengths that the baseline tries.

Split = tuple[np.ndarray, np.ndarray]


def ours(train: Split, valid: Split, target: float) -> Result:
    """The top rung of the second ladder, whose budget is about one pass over 40,000 images."""
    HM4["x_train"] = train[0]
    recipe = HM4["wider_recipe"](HM4["CHANGES"])
    one_pass = HM4["LONGER_BUDGET"] * sized(len(train[0]) / 40_000, brief=1)

    def trained(passes: int) -> keras.Model:
        return HM4["train"](recipe, *train, passes * one_pass, "HM4")

    def accuracy(model: keras.Model) -> float:
        return float(np.mean(HM4["predict"](model, valid[0]) == valid[1]))

    return time_to(target, (1, 2, 4), trained, accuracy)


def usual_network() -> keras.Model:
    """Two normalised convolutions at each width. Dropout would only slow so short a training."""
    stack = [
        keras.Input((32, 32, 3)),
        layers.Rescaling(1 / 64, -2),
        layers.RandomFlip("horizontal"),
    ]
    for width in WIDTHS:
        for _ in range(2):
            convolution = layers.Conv2D(width, 3, padding="same", use_bias=False)
            # At Keras's default of 0.99, the running statistics lag for hundreds of steps.
            stack += [convolution, layers.BatchNormalization(momentum=0.9), layers.ReLU()]
        stack.append(layers.MaxPooling2D())
    return keras.Sequential([*stack, layers.Flatten(), layers.Dense(10)])


def usual_training(train: Split, epochs: int) -> keras.Model:
    """`fit` with Adam, whose rate warms up and then falls to zero."""
    keras.utils.set_random_seed(SEED)
    model = usual_network()
    steps = epochs * len(train[0]) // BATCH
    warm_up = max(steps // 10, 1)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, warmup_target=0.002, warmup_steps=warm_up
    )
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(rate), loss)
    model.fit(*train, BATCH, epochs, verbose=0)
    return model


def compare(size: tuple[int, float]) -> str:
    count, target = size
    order = np.random.default_rng(SEED).permutation(len(IMAGES.y_train))
    parts = order[:count], order[-min(count, 5_000) :]
    train, valid = ((IMAGES.x_train[rows], IMAGES.y_train[rows]) for rows in parts)

    def accuracy(model: keras.Model) -> float:
        return float(np.mean(model.predict(valid[0], 250, verbose=0).argmax(axis=1) == valid[1]))

    fast = ours(train, valid, target)
    usual = attempts("baseline", target, EPOCHS, partial(usual_training, train), accuracy)
    return outcome(f"{count:,} images, to {target:.0%}", fast, usual[-1], target)


if __name__ == "__main__":
    report(compare, sized([(8_000, 0.65), (40_000, 0.8)], brief=[(2 * BATCH, 0.65)]))
