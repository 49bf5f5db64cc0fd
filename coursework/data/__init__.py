"""The course's data sets, and the small samples that the quick profile uses in their place."""

from coursework.data.images import Images, cifar10, mnist
from coursework.data.pairs import Pairs, sentence_pairs
from coursework.data.samples import mnist_sample, painted_digits, spelled_dates
from coursework.data.store import DataError, shipped

__all__ = [
    "DataError",
    "Images",
    "Pairs",
    "cifar10",
    "mnist",
    "mnist_sample",
    "painted_digits",
    "sentence_pairs",
    "shipped",
    "spelled_dates",
]
