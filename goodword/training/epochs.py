"""Each epoch's batches, which other processes encode while the epoch before it trains."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from random import Random

from goodword.nlp.runners import usable_cores
from goodword.nlp.tokens import PostTokeniser
from goodword.training.augment import augment
from goodword.training.batches import Padded, encode, log_prior_of, padded_batches
from goodword.training.loop import Schedule
from goodword.training.mixture import Dataset
from goodword.training.transfer import transfer_texts

# Each shard is sorted by length on its own. Their number is fixed, so the cores don't change the batches.
_SHARDS = 16


@dataclass(frozen=True)
class TrainingData:
    datasets: Sequence[Dataset]
    tokenise: PostTokeniser
    schedule: Schedule
    tokens_per_batch: int
    transfer_texts_per_epoch: int = 0

    def shard(self, epoch: int, number: int) -> list[Padded]:
        seed = self.schedule.seed
        encoded, draws, random = [], Random(f"{seed} {number}"), Random(f"{seed} {number} {epoch}")
        for dataset in self.datasets:
            log_prior = log_prior_of(dataset.train)
            for example in dataset.train[number::_SHARDS]:
                # The same draw in every epoch spreads an example's repeats evenly, so a set is seen whole.
                rate, draw = dataset.passes_per_epoch * example.repeats, draws.random()
                for _ in range(int(rate * (epoch + 1) + draw) - int(rate * epoch + draw)):
                    encoded.append(encode(augment(example, random), self.tokenise, log_prior))
        for example in transfer_texts(self.datasets, self.transfer_texts_per_epoch // _SHARDS, random):
            encoded.append(encode(example, self.tokenise))
        random.shuffle(encoded)
        return list(padded_batches(encoded, self.tokens_per_batch))


_data: TrainingData


def _init_worker(data: TrainingData) -> None:
    global _data
    _data = data


def _shard(epoch: int, number: int) -> list[Padded]:
    return _data.shard(epoch, number)


class EpochLoader(ProcessPoolExecutor):
    def __init__(self, data: TrainingData) -> None:
        # Forked workers shard the data sets, which would take longer to send than to encode.
        super().__init__(
            min(usable_cores(), _SHARDS), multiprocessing.get_context("fork"), _init_worker, (data,)
        )
        self._schedule = data.schedule
        self._begun: dict[int, list[Future[list[Padded]]]] = {}

    def batches(self, epoch: int) -> list[Padded]:
        for each in range(epoch, min(epoch + 2, self._schedule.epochs)):
            if each not in self._begun:
                self._begun[each] = [self.submit(_shard, each, number) for number in range(_SHARDS)]
        batches = [batch for shard in self._begun.pop(epoch) for batch in shard.result()]
        Random(f"{self._schedule.seed} {epoch}").shuffle(batches)
        return batches
