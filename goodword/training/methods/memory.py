"""`attention-memory`: skip-gram vectors, and hops of attention by content and by location."""

from collections.abc import Mapping
from random import Random

import numpy as np
import snowballstemmer
import torch
from torch import Tensor, nn

from goodword.nlp.cleaning import FUNCTION_WORDS
from goodword.nlp.methods.memory import (
    FIRST_WORD,
    PADDING,
    Inputs,
    Settings,
    plain_words,
    target_inputs,
    text_inputs,
)
from goodword.nlp.model_files import GRAPH
from goodword.nlp.passages import with_names_hidden
from goodword.nlp.vocabulary import NOT, concepts
from goodword.training.example import Example
from goodword.training.methods.job import Job
from goodword.training.methods.layers import last_state, run_recurrent
from goodword.training.methods.rows import Hyperparameters, Row, export_graph, fit_rows
from goodword.training.methods.vectors import word_vectors

_HOPS = 5
# The paper gives none of these.
_WIDTH, _DROPOUT = 100, 0.4
_DEFAULTS = Hyperparameters(epochs=8, learning_rate=3e-3, batch_rows=32)
# How often an aspect is queried as a brand is, with its words hidden.
_HIDDEN_SHARE = 0.25


class AspectClassifier(nn.Module):
    def __init__(self, vectors: Tensor, labels: int) -> None:
        super().__init__()
        self.words = nn.Embedding(len(vectors), _WIDTH, _weight=vectors)
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(_WIDTH, labels)

    def query(self, aspect: Tensor) -> Tensor:
        known = (aspect != PADDING)[..., None].float()
        mean: Tensor = (self.words(aspect) * known).sum(1) / known.sum(1)
        return mean

    def loss(self, context: Tensor, closeness: Tensor, aspect: Tensor, labels: Tensor) -> Tensor:
        # It is so small that half precision only slows it.
        with torch.autocast(context.device.type, enabled=False):
            return nn.functional.cross_entropy(self(context, closeness, aspect), labels[:, 0])


class MemoryNetwork(AspectClassifier):
    """The memory network, whose hops of attention share their weights."""

    def __init__(self, vectors: Tensor, labels: int) -> None:
        super().__init__(vectors, labels)
        self.of_word, self.of_query = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH, bias=False)
        self.attention, self.carry = nn.Linear(_WIDTH, 1, bias=False), nn.Linear(_WIDTH, _WIDTH)

    def forward(self, context: Tensor, closeness: Tensor, aspect: Tensor) -> Tensor:
        memory, query = self.dropout(self.words(context)) * closeness[..., None], self.query(aspect)
        keys, is_padding = self.of_word(memory), (context == PADDING)[..., None]
        for _ in range(_HOPS):
            scores = self.attention((keys + self.of_query(query)[:, None]).tanh())
            query = (scores.masked_fill(is_padding, -1e4).softmax(1) * memory).sum(1) + self.carry(query)
        logits: Tensor = self.output(self.dropout(query))
        return logits


class PlainRnn(AspectClassifier):
    """The baseline: the last state of a recurrent layer, which is given the aspect beside each word."""

    def __init__(self, vectors: Tensor, labels: int) -> None:
        super().__init__(vectors, labels)
        self.rnn = nn.RNN(2 * _WIDTH, _WIDTH, batch_first=True)

    def forward(self, context: Tensor, closeness: Tensor, aspect: Tensor) -> Tensor:
        words, mask = self.dropout(self.words(context)), (context != PADDING).float()
        beside = self.query(aspect)[:, None].expand_as(words)
        states = run_recurrent(self.rnn, torch.cat([words, beside], -1), mask)
        logits: Tensor = self.output(self.dropout(last_state(states, mask)))
        return logits


def _inputs(ids: Mapping[str, int], example: Example, hide_aspect: bool) -> Inputs:
    request, target = example.request, example.target
    if target and request.about_aspects:
        return target_inputs(
            ids, request, min(request.brands[target], default=None), "" if hide_aspect else target
        )
    return text_inputs(ids, example.passage)


def _vocabulary(job: Job) -> tuple[dict[str, int], Tensor]:
    """Build each word's id, and the vector of each id. Negations are not stop words."""
    requests = (example.request for example in job.examples)
    texts = dict.fromkeys(each.text if each.about_aspects else with_names_hidden(each) for each in requests)
    split, stem = list(map(plain_words, texts)), snowballstemmer.stemmer("porter").stemWord
    stems = {
        word: NOT if concepts(word) == [NOT] else stem(word)
        for word in sorted({word for text in split for word in text})
        if word not in FUNCTION_WORDS or concepts(word) == [NOT]
    }
    learned = word_vectors(
        [[stems[word] for word in text if word in stems] for text in split], _WIDTH, True, job.recipe.seed
    )
    id_of = {known: place for place, known in enumerate(learned.words, FIRST_WORD)}
    vectors = torch.cat([torch.randn(FIRST_WORD, _WIDTH) / _WIDTH**0.5, torch.from_numpy(learned.rows)])
    return {word: id_of[own] for word, own in stems.items() if own in id_of}, vectors


def fit(job: Job) -> None:
    ids, vectors = _vocabulary(job)
    labels = sorted({example.label for example in job.examples})
    network = (PlainRnn if job.recipe.variant == "rnn" else MemoryNetwork)(vectors, len(labels))

    def rows(epoch: int) -> list[Row]:
        random = Random(f"{job.recipe.seed} {epoch}")
        return [
            (*_inputs(ids, each, random.random() < _HIDDEN_SHARE), np.array([labels.index(each.label)]))
            for each in job.examples
        ]

    fit_rows(job, network, rows, network.loss, _DEFAULTS)
    export_graph(network, [row[:-1] for row in rows(0)], job.folder / GRAPH)
    job.write_settings(Settings(labels, sorted({example.task for example in job.examples}), ids))
