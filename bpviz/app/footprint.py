"""How much memory trainings and viewers' own data take together, with whatever they share counted once."""

import sys
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.experiments.uploads import Upload
from bpviz.runs.trainer import Training

_SAMPLE = 100  # a table has millions of cells, so a long sequence is judged by this many of its items


class Holdings(NamedTuple):
    """What a viewer's own data keeps alive."""

    loose_bytes: int
    datasets: list[Dataset]
    trainings: list[Training]


def holdings(own: Upload) -> Holdings:
    """Found by following its attributes, so that every kind of own data is covered."""
    datasets: list[Dataset] = []
    trainings: list[Training] = []
    seen: dict[int, object] = {}  # holds on to each, or its id could be used again

    def size(thing: object) -> int:
        if id(thing) in seen:
            return 0
        seen[id(thing)] = thing
        if isinstance(thing, Dataset):
            datasets.append(thing)
        elif isinstance(thing, Training):
            trainings.append(thing)
        elif isinstance(thing, np.ndarray):
            return thing.nbytes + (estimate(thing.ravel()) if thing.dtype == object else 0)
        else:
            return sys.getsizeof(thing) + estimate(_parts(thing))
        return 0

    def estimate(items: list[object] | np.ndarray) -> int:
        sample = items[:: max(1, len(items) // _SAMPLE)]
        return sum(map(size, sample)) * len(items) // max(1, len(sample))

    return Holdings(size(own), datasets, trainings)


def _parts(thing: object) -> list[object]:
    if isinstance(thing, Mapping):
        return list(thing.values())
    if isinstance(thing, list | tuple | set | frozenset):
        return list(thing)
    return [] if callable(thing) else list(getattr(thing, "__dict__", {}).values())


def total_bytes(trainings: Iterable[Training], brought: Iterable[Holdings]) -> int:
    """The memory of all these."""
    brought = list(brought)
    distinct = {*trainings, *(training for held in brought for training in held.trainings)}
    datasets = {*(training.data for training in distinct), *(data for held in brought for data in held.datasets)}
    return (
        sum(training.nbytes for training in distinct)
        + sum(data.x.nbytes + data.y.nbytes + data.held_x.nbytes + data.held_y.nbytes for data in datasets)
        + sum(held.loose_bytes for held in brought)
    )
