"""Training images a second on ResNet-18: CA0's training against a well-set plain one, in turns.

The sizes are those of the notebook's many short runs and of its one long run. All sides get the
same batches, memory layout and precision, and all have a frozen stem.

That gives no credit for learning more from each image. So the last line is a race to a validation
accuracy at the smaller size, in which the baseline trains its stem, augments as we do, and gets
the best of three rates.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from _course import SEED, attempts, load, outcome, ratio, report, sized, time_to, timed, winner

from coursework import data
from coursework.torch_setup import device, functional, torch

CA0 = load("ca0")
IMAGES = sized(data.cifar10, brief=data.painted_digits)()
SIZES = sized([(CA0["WIDTH"], 4_000), (CA0["REAL_WIDTH"], 32_000)], brief=[(4, 64)])
TIMED_IMAGES = sized(4_000, brief=32)  # In each turn.
TURNS = sized(5, brief=1)
TARGET = 0.5
RATES = sized([0.003, 0.01, 0.03], brief=[0.01])
LENGTHS = [5, 6, 7, 8, 12]  # The baseline's epochs: close together, so that it barely overshoots.
VALIDATION = np.arange(len(IMAGES.y_train))[-sized(4_000, brief=32) :]


def plain(width: int) -> Any:
    """torchvision's design in PyTorch's own layers."""
    network = CA0["MixedPrecision"](CA0["resnet"](width))
    return network.to(device(), memory_format=torch.channels_last)


def ours(width: int, rows: np.ndarray) -> Any:
    return CA0["new_network"](CA0["Run"]((), width=width), rows[:300])


def batches(rows: np.ndarray, epoch: int, augment: bool) -> Any:
    return CA0["training_batches"](rows, epoch, augment, CA0["Run"].shift)


def speed(model: Any, optimiser: Any, rows: np.ndarray, augment: bool) -> float:
    """Images a second, on the start of an epoch."""
    batch = len(rows) // CA0["steps_for"](rows)
    count = TIMED_IMAGES // batch
    start = itertools.islice(batches(rows, 0, augment), count)
    seconds, _ = timed(CA0["train_epoch"], model, start, functional.cross_entropy, optimiser)
    return float(count * batch / seconds)


def plain_side(width: int, rows: np.ndarray) -> Callable[[], float]:
    model = plain(width)
    model[0][0].requires_grad_(False)  # The stem.
    return partial(speed, model, torch.optim.AdamW(model.parameters(), fused=True), rows, False)


def our_side(width: int, rows: np.ndarray, muon: bool) -> Callable[[], float]:
    model = ours(width, rows)
    return partial(speed, model, CA0["ScheduledOptimiser"](model, 1000, muon), rows, True)


def compare(size: tuple[int, int]) -> str:
    width, count = size
    rows = np.arange(count)
    sides = [plain_side(width, rows), our_side(width, rows, False), our_side(width, rows, True)]
    usual, adam, muon = np.median([[side() for side in sides] for _ in range(TURNS)], axis=0)
    return (
        f"Width {width}, {count:,} images: baseline {usual:,.0f} images a second, "
        f"ours {muon:,.0f} ({adam:,.0f} without Muon): {ratio(muon / usual)}"
    )


def trained(model: Any, optimiser: Any, rows: np.ndarray, epochs: int) -> Any:
    for epoch in range(epochs):
        CA0["train_epoch"](model, batches(rows, epoch, True), functional.cross_entropy, optimiser)
    return model


def train_plain(width: int, rows: np.ndarray, rate: float, epochs: int) -> Any:
    torch.manual_seed(SEED)
    model = plain(width)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    steps = epochs * CA0["steps_for"](rows)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps)
    optimiser.register_step_post_hook(lambda *_: schedule.step())
    return trained(model, optimiser, rows, epochs)


def train_ours(width: int, rows: np.ndarray, epochs: int) -> Any:
    torch.manual_seed(SEED)
    model = ours(width, rows)
    optimiser = CA0["ScheduledOptimiser"](model, epochs * CA0["steps_for"](rows), muon=True)
    return trained(model, optimiser, rows, epochs)


def accuracy(model: Any) -> float:
    return float(CA0["hits_of"](CA0["logits_of"](model, VALIDATION), VALIDATION).mean())


def race(width: int, count: int) -> str:
    rows = np.arange(count)
    own = time_to(TARGET, [1, 2, 4, 8], partial(train_ours, width, rows), accuracy)
    last_runs = []
    for rate in RATES:
        train = partial(train_plain, width, rows, rate)
        last_runs.append(attempts(f"baseline at {rate}", TARGET, LENGTHS, train, accuracy)[-1])
    best = winner(last_runs, TARGET)
    return outcome(f"Width {width}, {count:,} images, time to {TARGET:.0%}", own, best, TARGET)


if __name__ == "__main__":
    CA0.update(pixels=IMAGES.x_train, labels=IMAGES.y_train.astype(np.int64))
    report(compare, SIZES)
    print(race(*SIZES[0]))
