"""Training images a second on ResNet-18: CA0's loop against a plain one, in turns."""

import numpy as np
from _course import load, timed

from coursework import data, hardware
from coursework.torch_setup import device, functional, torch

CA0 = load("ca0")


def compare(count: int) -> tuple[float, float]:
    """Both sides start from the same weights, with the same frozen stem."""
    rows = np.arange(count)
    plain = CA0["initialised"](64, 0, CA0["pixels"][:500]).to(device())
    fast = CA0["accelerated"](plain)
    adam, fast_adam = torch.optim.Adam(plain.parameters()), CA0["adam"](fast, 10**4)

    def plain_epoch() -> None:
        for batch in rows.reshape(-1, 128):
            x = CA0["scaled"](CA0["pixels"][batch]).contiguous().to(device())
            adam.zero_grad()
            y = torch.tensor(CA0["labels"][batch], device=device())
            functional.cross_entropy(plain(x), y).backward()
            adam.step()

    def fast_epoch() -> None:
        CA0["train_epoch"](fast, fast_adam, CA0["Run"](()), list(rows.reshape(-1, 256)), 0)

    turns = [[timed(plain_epoch)[0], timed(fast_epoch)[0]] for _ in range(3)]
    slow, ours = np.median(turns, axis=0)
    return count / slow, count / ours


def main() -> None:
    cifar = data.cifar10()
    CA0.update(pixels=cifar.x_train, labels=cifar.y_train.astype(np.int64))
    print(hardware.describe())
    for count in (256, 1024):
        slow, ours = compare(count)
        print(f"{count} images: plain {slow:.0f} a second, CA0 {ours:.0f}: {ours / slow:.1f} times")


if __name__ == "__main__":
    main()
