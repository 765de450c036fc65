"""`xlnet-bilstm-crf`: on an encoder, one BiLSTM and CRF tag entities, and another pair tags relations."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from goodword.domain.errors import GoodwordError
from goodword.nlp.methods.tagger import Settings, windows
from goodword.nlp.model_files import ARRAYS, GRAPH, RELATION_GRAPH
from goodword.nlp.word_tags import ends_of, tag_names, tags_of
from goodword.training.methods.encoders import Pretrained, WordTable
from goodword.training.methods.job import Job
from goodword.training.methods.layers import Crf, run_recurrent
from goodword.training.methods.rows import Hyperparameters, Row, export_graph, fit_rows

# The paper's settings.
_ENCODER_DROPOUT, _DROPOUT = 0.2, 0.5
# Its batches, but not its 100 epochs at 1e-5: the same sum of rates, in a fifth of the time.
_DEFAULTS = Hyperparameters(epochs=20, learning_rate=5e-5, batch_rows=64)
# Layers that start from nothing learn faster than the encoder, and the CRF's few weights faster still.
_NEW_LAYER_SCALE, _CRF_SCALE = 40, 400
_LSTM_WIDTH, _WORD_WIDTH, _TAG_WIDTH = 128, 300, 32


class Scorer(nn.Module):
    """A scorer of each tag at each word. With `fused`, it uses its input as well as its BiLSTM's states."""

    def __init__(self, width: int, tags: int, parts: list[str], fused: bool = False) -> None:
        super().__init__()
        has_lstm = "bilstm" in parts
        self.lstm = nn.LSTM(width, _LSTM_WIDTH, batch_first=True, bidirectional=True) if has_lstm else None
        self._fused = fused
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(2 * _LSTM_WIDTH + width * fused if has_lstm else width, tags)
        self.crf = Crf(tags, learned="crf" in parts)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.lstm:
            read = run_recurrent(self.lstm, self.dropout(states), mask)
            states = torch.cat([states, read], -1) if self._fused else read
        emissions: Tensor = self.output(self.dropout(states))
        return emissions


class EntityTagger(nn.Module):
    def __init__(self, encoder: nn.Module, scorer: Scorer) -> None:
        super().__init__()
        self.encoder, self.scorer = encoder, scorer

    def forward(self, pieces: Tensor, firsts: Tensor) -> tuple[Tensor, Tensor]:
        states = self.encoder(pieces)
        words = states.gather(1, (firsts - 1).clamp(min=0)[..., None].expand(-1, -1, states.shape[-1]))
        return self.scorer(words, firsts > 0), words


class RelationTagger(nn.Module):
    def __init__(self, width: int, settings: Settings, parts: list[str]) -> None:
        super().__init__()
        self.entities = nn.Embedding(len(settings.entity_tags), _TAG_WIDTH)
        self.scorer = Scorer(width + _TAG_WIDTH, len(settings.relation_tags), parts, fused=True)

    def forward(self, words: Tensor, entity_tags: Tensor, firsts: Tensor) -> Tensor:
        emissions: Tensor = self.scorer(torch.cat([words, self.entities(entity_tags)], -1), firsts > 0)
        return emissions


class Network(nn.Module):
    def __init__(self, encoder: Pretrained | WordTable, settings: Settings, parts: list[str]) -> None:
        super().__init__()
        self.entities = EntityTagger(encoder, Scorer(encoder.width, len(settings.entity_tags), parts))
        self.relations = RelationTagger(encoder.width, settings, parts) if settings.relation_tags else None

    def loss(self, pieces: Tensor, firsts: Tensor, entity_tags: Tensor, relation_tags: Tensor) -> Tensor:
        emissions, words = self.entities(pieces, firsts)
        total: Tensor = self.entities.scorer.crf(emissions, entity_tags, firsts > 0)
        if self.relations:
            emissions = self.relations(words, entity_tags, firsts)
            total = total + self.relations.scorer.crf(emissions, relation_tags, firsts > 0)
        return total


def _rows(job: Job, encoder: Pretrained | WordTable, settings: Settings) -> Iterator[Row]:
    for example in job.examples:
        for pieces, firsts, words in windows(encoder.tokenizer, example.text):
            entities = [settings.entity_tags.index(tag) for tag in tags_of(words, example.entity_spans)]
            names = settings.relation_tags or tag_names(())
            relations = [names.index(tag) for tag in tags_of(words, ends_of(example.links))]
            yield pieces, firsts, np.array(entities), np.array(relations)


def _encoder(job: Job) -> Pretrained | WordTable:
    if not job.recipe.encoder:
        return WordTable((example.text for example in job.examples), _WORD_WIDTH, job.folder)
    encoder = Pretrained(job.recipe.encoder, job.folder)
    for layer in encoder.modules():
        if isinstance(layer, nn.Dropout):
            layer.p = _ENCODER_DROPOUT
    return encoder


def _scale(name: str) -> int:
    if name.startswith("entities.encoder.model"):
        return 1
    return _CRF_SCALE if name.endswith("transitions") else _NEW_LAYER_SCALE


def fit(job: Job) -> None:
    kinds = sorted({each.kind for example in job.examples for each in example.entity_spans})
    ends = sorted({each.kind for example in job.examples for each in ends_of(example.links)})
    if not kinds and not ends:
        raise GoodwordError("the posts to train on have no entities marked")
    settings, encoder = Settings(tag_names(kinds), tag_names(ends) if ends else ()), _encoder(job)
    network = Network(encoder, settings, str(job.recipe.variant).split("-"))
    rows = list(_rows(job, encoder, settings))
    groups = [
        {
            "params": [each for name, each in network.named_parameters() if _scale(name) == scale],
            "scale": scale,
        }
        for scale in (1, _NEW_LAYER_SCALE, _CRF_SCALE)
    ]
    fit_rows(
        job, network, lambda _: rows, network.loss, _DEFAULTS, [group for group in groups if group["params"]]
    )

    export_graph(network.entities, [row[:2] for row in rows], job.folder / GRAPH)
    transitions = {"entities": network.entities.scorer.crf.transitions}
    if network.relations:
        blank = np.zeros((max(len(row[1]) for row in rows), encoder.width), np.float32)
        inputs: list[Row] = [(blank[: len(firsts)], tags, firsts) for _, firsts, tags, _ in rows]
        export_graph(network.relations, inputs, job.folder / RELATION_GRAPH)
        transitions["relations"] = network.relations.scorer.crf.transitions
    arrays = {name: each.detach().numpy() for name, each in transitions.items()}
    np.savez(job.folder / ARRAYS, allow_pickle=False, **arrays)
    job.write_settings(settings)
