"""`bert-bilstm-textcnn`: a frozen encoder, a BiLSTM and a TextCNN read a premise with its reply."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from goodword.nlp.arrays import Array
from goodword.nlp.heads import STANCES
from goodword.nlp.methods.stance import pair_of, pair_rows
from goodword.nlp.model_files import GRAPH
from goodword.training.methods.encoders import Pretrained, WordTable
from goodword.training.methods.job import Job
from goodword.training.methods.layers import last_state, run_recurrent
from goodword.training.methods.rows import Hyperparameters, Row, export_graph, fit_rows, outputs_of
from goodword.training.methods.vectors import word_vectors

# The paper's settings.
_KERNELS, _FILTERS, _DROPOUT, _MAX_WEIGHT_NORM, _WORD_WIDTH = (3, 4, 5), 100, 0.5, 3, 300
_DEFAULTS = Hyperparameters(epochs=15, learning_rate=1e-3, batch_rows=300)
_WORD2VEC_DEFAULTS = _DEFAULTS._replace(learning_rate=1e-2)
# It gives no width for these.
_LSTM_WIDTH, _DENSE_WIDTH = 128, 256


class Classifier(nn.Module):
    def __init__(self, width: int, has_lstm: bool, has_cnn: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, _LSTM_WIDTH, batch_first=True, bidirectional=True) if has_lstm else None
        width = 2 * _LSTM_WIDTH if has_lstm else width
        self.filters = nn.ModuleList(nn.Conv1d(width, _FILTERS, k, padding=k - 1) for k in _KERNELS * has_cnn)
        width = _FILTERS * len(_KERNELS) if has_cnn else width
        self.dense = None if has_lstm or has_cnn else nn.Linear(width, _DENSE_WIDTH)
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(_DENSE_WIDTH if self.dense else width, len(STANCES))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.lstm:
            states = run_recurrent(self.lstm, states, mask)
        if self.dense:
            features = self.dense(states[:, 0]).relu()
        elif self.filters:
            features = self._max_pooled(states, mask)
        else:
            ends = last_state(states[..., :_LSTM_WIDTH], mask), states[:, 0, _LSTM_WIDTH:]
            features = torch.cat(ends, -1)
        logits: Tensor = self.output(self.dropout(features))
        return logits

    def _max_pooled(self, states: Tensor, mask: Tensor) -> Tensor:
        channels, pooled = (states * mask[..., None]).transpose(1, 2), []
        for size, convolve in zip(_KERNELS, self.filters, strict=True):
            touches_text = nn.functional.pad(mask, (size - 1, 0), value=1)
            pooled.append((convolve(channels).relu() * touches_text[:, None]).amax(-1))
        return torch.cat(pooled, -1)

    def loss(self, states: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        self.output.weight.data.renorm_(2, 0, _MAX_WEIGHT_NORM)
        return nn.functional.cross_entropy(self(states.float(), mask).float(), labels[:, 0])


class Network(nn.Module):
    def __init__(self, encoder: nn.Module, classifier: Classifier) -> None:
        super().__init__()
        self.encoder, self.classifier = encoder, classifier

    def forward(self, pieces: Tensor) -> Tensor:
        logits: Tensor = self.classifier(self.encoder(pieces), pieces[..., 2].float())
        return logits

    def loss(self, pieces: Tensor, labels: Tensor) -> Tensor:
        return self.classifier.loss(self.encoder(pieces), pieces[..., 2].float(), labels)


def _frozen_states(encoder: Pretrained, inputs: Sequence[Row], job: Job) -> list[Array]:
    """Run the frozen encoder once on each pair. Its states are kept on disk, as they are large."""
    ends = list(accumulate(len(pieces) for (pieces,) in inputs))
    stored = np.memmap(job.folder / "states", np.float16, "w+", shape=(ends[-1], encoder.width))
    states: list[Array] = np.split(np.asarray(stored), ends[:-1])
    for place, own in outputs_of(encoder, inputs):
        states[place][:] = own
    return states


def _word_table(job: Job, from_word2vec: bool) -> WordTable:
    texts = [text for example in job.examples for text in pair_of(example.request)]
    table = WordTable(texts, _WORD_WIDTH, job.folder)
    if from_word2vec:
        learned = word_vectors(
            list(map(table.words_of, dict.fromkeys(texts))), _WORD_WIDTH, False, job.recipe.seed
        )
        places = [table.tokenizer.token_to_id(word) for word in learned.words]
        table.vectors.weight.data[places] = torch.from_numpy(learned.rows) * 0.1 * _WORD_WIDTH**0.5
        table.vectors.requires_grad_(False)
    return table


def fit(job: Job) -> None:
    parts, name = str(job.recipe.variant).split("-"), job.recipe.encoder
    encoder = Pretrained(name, job.folder) if name else _word_table(job, "word2vec" in parts)
    network = Network(encoder, Classifier(encoder.width, "bilstm" in parts, "textcnn" in parts))
    inputs: list[Row] = [(pair_rows(encoder.tokenizer, example.request),) for example in job.examples]
    labels = [np.array([STANCES.index(example.label)]) for example in job.examples]
    rows: list[Row]
    if isinstance(encoder, Pretrained):
        states = _frozen_states(encoder, inputs, job)
        rows = [
            (own, np.ones(len(own), np.float32), label) for own, label in zip(states, labels, strict=True)
        ]
        fit_rows(job, network.classifier, lambda _: rows, network.classifier.loss, _DEFAULTS)
    else:
        rows = [(*own, label) for own, label in zip(inputs, labels, strict=True)]
        fit_rows(
            job,
            network,
            lambda _: rows,
            network.loss,
            _WORD2VEC_DEFAULTS if "word2vec" in parts else _DEFAULTS,
        )
    export_graph(network, inputs, job.folder / GRAPH)
