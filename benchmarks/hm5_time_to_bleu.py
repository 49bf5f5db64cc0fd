"""HM5's translator against a usual one with attention: time to a BLEU, and sentences a second.

Both get the same subwords, and batches of like lengths. The target is 95% of the best BLEU that
the baseline has in ten epochs, since the top of its curve is flat. It is charged only up to there.
Ours is charged for the notebook's whole `trained`, with the losses that it measures each epoch.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import sacrebleu
from _course import SEED, attempts, in_all, load, outcome, ratio, report, sized, time_to, timed

from coursework import data
from coursework.keras_setup import keras, layers, ops, tf

HM5 = load("hm5")
CORPUS = sized(data.sentence_pairs, brief=data.spelled_dates)()
HELD_OUT = sized(1_000, brief=2)
EPOCHS = 10

Pairs = Sequence[tuple[str, str]]


class Size(NamedTuple):
    pairs: int
    usual_batch: int
    our_epochs: int  # Of our first try.


SMALL = Size(pairs=5_000, usual_batch=32, our_epochs=4)
LARGE = Size(pairs=20_000, usual_batch=64, our_epochs=3)


class Usual(keras.Model):  # type: ignore[misc]
    """A bidirectional encoder and Luong's attention, from Keras's own layers."""

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        small = keras.initializers.RandomNormal(0, 0.3)  # It learns much more slowly from 1.
        self.embedding = layers.Embedding(vocabulary, width, small)
        self.encoder = layers.Bidirectional(HM5["lstm"](width // 2))
        self.decoder = HM5["lstm"](width)
        self.attention = layers.Attention()
        self.mix = layers.Dense(width, "tanh")
        self.dropout = layers.Dropout(0.2)
        self.scores = layers.Dense(vocabulary, dtype="float32")

    def encode(self, source: Any, training: bool = False) -> list[Any]:
        real = source != HM5["PAD"]
        memory, h, c, h_back, c_back = self.encoder(self.embedding(source), mask=real)
        return [ops.hstack([h, h_back]), ops.hstack([c, c_back]), memory, real]

    def decode(self, tokens: Any, state: list[Any], training: bool = False) -> tuple[Any, Any]:
        h, c, memory, real = state
        outputs, h, c = self.decoder(self.embedding(tokens), initial_state=[h, c])
        contexts = self.attention([outputs, memory], mask=[None, real])
        mixed = self.mix(ops.concatenate([outputs, contexts], axis=-1))
        return self.scores(self.dropout(mixed, training=training)), [h, c, memory, real]


def usual_training(train: Pairs, batch: int) -> Iterator[Any]:
    """The translator after each epoch of Adam, at a constant rate."""
    keras.utils.set_random_seed(SEED)
    rng = np.random.default_rng(SEED)
    examples = HM5["tokenised"](train, HM5["subwords"])
    model = Usual(len(HM5["subwords"]), HM5["WIDTH"])
    optimiser = keras.optimizers.Adam(0.003, global_clipnorm=1)
    loss_of = partial(HM5["teacher_forced_loss"], model)
    empty = tf.constant([[HM5["STOP"]]])
    loss_of(empty, empty, False)  # The first call creates the weights.
    optimiser.build(model.trainable_variables)

    def step(source: Any, target: Any) -> None:
        with tf.GradientTape() as tape:
            loss = loss_of(source, target, True)
        gradients = tape.gradient(loss, model.trainable_variables)
        optimiser.apply(list(map(tf.convert_to_tensor, gradients)), model.trainable_variables)

    compiled_step = tf.function(step, input_signature=[HM5["TOKENS"]] * 2, autograph=False)
    translator = HM5["Compiled"](model, HM5["subwords"])
    while True:
        for source, target in HM5["batches"](examples, batch, rng):
            compiled_step(source, target)
        yield translator


def bleu(translator: Any) -> float:
    sources, targets = zip(*HM5["valid"], strict=True)
    return float(sacrebleu.corpus_bleu(HM5["translate_all"](translator, sources), [targets]).score)


def usual_greedy(step: Any, state: list[Any], limit: int) -> Any:
    """Every row of the batch goes on until all have stopped."""
    output = np.full((len(state[0]), 1), HM5["START"])
    while output.shape[1] <= limit and not (output == HM5["STOP"]).any(axis=1).all():
        logits, state = step(output[:, -1], state)
        output = np.column_stack([output, logits.argmax(axis=1)])
    return output[:, 1:]


def speed(translate: Callable[[list[str]], list[str]], count: int = HELD_OUT) -> float:
    """Sentences a second, in the fastest of three turns, since the first may have to compile."""
    sources = [source for source, _ in HM5["valid"][:count]]
    return len(sources) / min(timed(translate, sources)[0] for _ in range(3))


def decoding(ours: Any, usual: Any) -> str:
    """Greedy search from text to text. Batches hold the same sentences on both sides."""
    fast = speed(partial(HM5["translate_all"], ours))
    batched = speed(partial(HM5["translate_all"], usual, search=usual_greedy))
    singly = speed(lambda sources: [HM5["translate"](usual, text) for text in sources], count=100)
    return (
        f"sentences a second, baseline {batched:.0f}, ours {fast:.0f}: {ratio(fast / batched)} "
        f"(baseline one at a time {singly:.0f}: {ratio(fast / singly)})"
    )


def compare(size: Size) -> str:
    order = np.random.default_rng(SEED).permutation(len(CORPUS.pairs))
    pairs = [tuple(map(HM5["clean"], CORPUS.pairs[row])) for row in order]
    HM5["valid"], rest = HM5["hold_out"](pairs, HELD_OUT)
    train = rest[: size.pairs]
    HM5["subwords"] = HM5["learn_subwords"](train, HM5["MERGES"])
    translators = {}
    training = usual_training(train, size.usual_batch)

    def one_more_epoch(_: int) -> Any:
        translators["usual"] = next(training)
        return translators["usual"]

    def trained(epochs: int) -> Any:
        translators["ours"], _ = HM5["trained"](train, epochs, "HM5")
        return translators["ours"]

    curve = attempts("baseline", np.inf, range(1, EPOCHS + 1), one_more_epoch, bleu)
    target = 0.95 * max(score for _, score in curve)
    needed = next(epoch for epoch, (_, score) in enumerate(curve, start=1) if score >= target)
    fast = time_to(target, (size.our_epochs, 2 * size.our_epochs), trained, bleu)
    title = f"{size.pairs:,} pairs, to BLEU {target:.1f}"
    race = outcome(title, fast, in_all(curve[:needed]), target)
    return f"{race}; {decoding(**translators)}"


if __name__ == "__main__":
    report(compare, sized([SMALL, LARGE], brief=[Size(pairs=2, usual_batch=2, our_epochs=1)]))
