"""Seconds for ten heads on a frozen VGG-16: CA2 against the usual way of doing it well.

Both sides compute each image's features once. The baseline runs torchvision's layers with no
gradients and channels last, and then trains its heads one after another on all 3,584 numbers. CA2
quantises the layers, keeps 512 principal components, and shares the work among processes, whose
start it pays for. A second baseline is given the quantised layers too.

Accuracy is measured after the clock has stopped, on enough further images to compare it.
"""

import functools
import os
import tempfile
from collections.abc import Callable

import numpy as np
from _course import SEED, Result, load, outcome, report, run_cells, sized, timed

from coursework import data
from coursework.sweeps import sweep
from coursework.torch_setup import Tensor, autocast, device, functional, nn, torch

CA2 = load("ca2")
IMAGES = sized(data.cifar10, brief=data.painted_digits)()
HEADS = sized(10, brief=1)
ORDER = np.random.default_rng(SEED).permutation(len(IMAGES.y_train))
VALID = ORDER[-sized(1_000, brief=6) :]
UNSEEN = ORDER[: -len(VALID)][-sized(5_000, brief=6) :]

Extract = Callable[[np.ndarray], np.ndarray]


def plain_extract(pixels: np.ndarray) -> np.ndarray:
    with torch.inference_mode(), autocast():
        return np.asarray(CA2["block_means"](CA2["base"], pixels))


@functools.cache
def unseen_features(extract: Extract) -> np.ndarray:
    return extract(IMAGES.x_train[UNSEEN])


def accuracy(heads: list[nn.Module], features: np.ndarray) -> float:
    logits = np.array([CA2["logits_of"](head, features) for head in heads])
    return float(np.mean(logits.argmax(axis=2) == IMAGES.y_train[UNSEEN]))


def our_heads() -> list[nn.Module]:
    run_cells("ca2", "features")
    run_cells("ca2", "projection")
    runs = sweep(CA2["fit"], [CA2["Head"](seed=k) for k in range(HEADS)], "Heads")
    return [head for head, _ in runs]


def ours() -> Result:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COURSEWORK_DATA"] = folder  # No stored sweep is there.
        seconds, heads = timed(our_heads)
    CA2["raw"]["unseen"] = unseen_features(CA2["extract"])
    run_cells("ca2", "projection")
    return seconds, accuracy(heads, CA2["features"]["unseen"])


def usual_head(x: Tensor, seed: int) -> nn.Module:
    """One head, with CA2's widths, batches, epochs and rates."""
    torch.manual_seed(seed)
    size = CA2["SIZE"]
    labels = torch.tensor(CA2["y"]["train"], device=device()).long()
    head = CA2["build_head"]([x.shape[1], *size.hidden, 10], 0.0).to(device())
    optimiser = torch.optim.Adam(head.parameters(), size.rate, fused=True)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.95)
    for _ in range(size.epochs):
        for rows in torch.randperm(len(labels)).split(size.batch):
            optimiser.zero_grad()
            functional.cross_entropy(head(x[rows]), labels[rows]).backward()
            optimiser.step()
        schedule.step()
    return head


def usual_heads(extract: Extract) -> tuple[list[nn.Module], np.ndarray, np.ndarray]:
    """The heads, and the mean and the spread by which their inputs are standardised."""
    raw = {part: extract(pixels).astype("float32") for part, pixels in CA2["pixels"].items()}
    mean = raw["train"].mean(axis=0)
    spread = raw["train"].std(axis=0) + 0.01
    x = torch.tensor((raw["train"] - mean) / spread, device=device())
    return [usual_head(x, seed) for seed in range(HEADS)], mean, spread


def usual(extract: Extract) -> Result:
    seconds, (heads, mean, spread) = timed(usual_heads, extract)
    return seconds, accuracy(heads, (unseen_features(extract) - mean) / spread)


def compare(count: int) -> str:
    parts = {"train": ORDER[:count], "valid": VALID}
    CA2["pixels"] = {part: IMAGES.x_train[rows] for part, rows in parts.items()}
    CA2["y"] = {part: IMAGES.y_train[rows] for part, rows in parts.items()}
    fast = ours()
    plain = outcome(f"{count:,} images", fast, usual(plain_extract))
    quantised = outcome(f"{count:,} images, both quantised", fast, usual(CA2["extract"]))
    return f"{plain}\n{quantised}"


if __name__ == "__main__":
    torch.set_flush_denormal(True)  # As in CA2's `fit`, and before any thread starts.
    run_cells("ca2", "base")
    report(compare, sized([1_500, 6_000], brief=[64]))
