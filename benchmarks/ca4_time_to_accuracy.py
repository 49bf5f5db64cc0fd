"""Seconds until e5-small reaches an accuracy on IMDB: CA4's fine-tuning against `Trainer`.

The sizes are the notebook's two recipes for this encoder. Both sides read the same tokens of the
same random reviews, once, and one function scores both. `Trainer` trains every layer, whereas the
recipes freeze or drop most blocks, and that is where they save time. It is charged only for its
last run, as if it had known which rate and how many reviews it needs.
"""

import itertools
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from _course import SEED, Result, attempts, load, outcome, report, sized, time_to

from coursework import data
from coursework.torch_setup import Tensor, autocast, device, torch

# isort: split
import transformers

CA4 = load("ca4")
REVIEWS = sized(data.imdb, brief=data.imdb_sample)()
ORDER = np.random.default_rng(SEED).permutation(len(REVIEWS.y_train))
VALID = sized(400, brief=4)
RATES = sized([2e-4, 1e-4], brief=[2e-4])  # The baseline's.

Network = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


class Race(NamedTuple):
    recipe: Any
    target: float
    ours: tuple[int, ...]  # The numbers of reviews that each side tries.
    baseline: tuple[int, ...]


RACES = sized(
    [
        Race(CA4["SIZE"].small, target=0.78, ours=(128, 256, 512), baseline=(64, 128, 256, 512)),
        Race(CA4["SIZE"].final, target=0.88, ours=(160, 320, 640), baseline=(80, 160, 320, 640)),
    ],
    brief=[Race(CA4["SIZE"].small, target=0.78, ours=(8,), baseline=(8,))],
)


def examples(rows: np.ndarray) -> tuple[list[list[int]], np.ndarray]:
    return CA4["pieces_of"](REVIEWS.x_train[rows]), REVIEWS.y_train[rows]


def accuracy(recipe: Any, network: Network) -> float:
    texts, labels = examples(ORDER[-VALID:])
    _, logits = CA4["read"](network, texts, recipe, "Scoring")
    return float(np.mean((logits > 0) == labels))


def by_notebook(recipe: Any, count: int) -> Network:
    model: Network = CA4["classifier_for"](recipe)
    list(CA4["fine_tune"](model, recipe, *examples(ORDER[:count]), "CA4"))
    return model


def by_trainer(recipe: Any, count: int, rate: float = RATES[0]) -> Network:
    """One epoch, with the notebook's dropout and warm-up."""
    torch.manual_seed(SEED)
    model = transformers.BertForSequenceClassification.from_pretrained(
        recipe.encoder,
        revision=CA4["REVISIONS"][recipe.encoder],
        hidden_dropout_prob=recipe.dropout,
        attention_probs_dropout_prob=recipe.dropout,
    )

    def collated(rows: list[dict[str, Any]]) -> dict[str, Tensor]:
        ids, real = CA4["batch_of"]([row["input_ids"] for row in rows], recipe)
        labels = torch.tensor([row["labels"] for row in rows]).long()
        return {"input_ids": ids, "attention_mask": real, "labels": labels}

    def network(ids: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        logits = model.eval()(ids, attention_mask=real).logits.float()
        return logits, logits[:, 1] - logits[:, 0]

    texts, labels = examples(ORDER[:count])
    rows = [{"input_ids": text, "labels": y} for text, y in zip(texts, labels, strict=True)]
    # Grouping by length saves nothing if nearly all the reviews are cut to one length.
    ragged = np.mean([len(text) < recipe.tokens for text in texts]) > 0.1
    with autocast():
        in_bfloat16 = torch.is_autocast_enabled(device().type)
    with tempfile.TemporaryDirectory() as folder:
        settings = transformers.TrainingArguments(
            folder,
            num_train_epochs=1,
            per_device_train_batch_size=4,  # It arrives sooner than with the default of 8.
            learning_rate=rate,
            warmup_steps=0.1,
            train_sampling_strategy="group_by_length" if ragged else "random",
            bf16=in_bfloat16,
            use_cpu=device().type == "cpu",
            dataloader_pin_memory=False,
            disable_tqdm=True,
            save_strategy="no",
        )
        transformers.Trainer(model, settings, collated, rows).train()
    return network


def first_arrival(race: Race) -> Result:
    """The baseline's first run that reaches the target, or else its last."""
    score = partial(accuracy, race.recipe)
    for count, rate in itertools.product(race.baseline, RATES):
        train = partial(by_trainer, race.recipe, rate=rate)
        [(seconds, reached)] = attempts(f"baseline at {rate}", race.target, [count], train, score)
        if reached >= race.target:
            break
    return seconds, reached


def compare(race: Race) -> str:
    score = partial(accuracy, race.recipe)
    ours = time_to(race.target, race.ours, partial(by_notebook, race.recipe), score)
    size = f"{race.recipe.tokens} tokens, to {race.target:.0%}"
    return outcome(size, ours, first_arrival(race), race.target)


if __name__ == "__main__":
    encoder = CA4["SIZE"].final.encoder
    revision = CA4["REVISIONS"][encoder]
    CA4["tokenizer"] = transformers.AutoTokenizer.from_pretrained(encoder, revision=revision)
    for side in (by_notebook, by_trainer):  # Imports and reading the weights must not be timed.
        side(RACES[0].recipe, 8)
    report(compare, RACES)
