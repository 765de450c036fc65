"""Decoding a tagger's logits into tags and spans of whole words."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from goodword.nlp.arrays import Array, softmax
from goodword.nlp.heads import HEADS, Logits
from goodword.nlp.tokens import INSIDE_WORD, PLACEHOLDER, Tokenised
from goodword.nlp.word_tags import spans_from_tags

_FORBIDDEN = -1e4


class Tagged(NamedTuple):
    kind: str
    start: int
    end: int
    rows: slice


@cache
def _transitions(head: str) -> Logits:
    """Build the BIO constraints: an I tag follows only its own kind, and can't start a text."""
    tags = HEADS[head].labels
    allowed = [[after[0] != "I" or before[1:] == after[1:] for after in tags] for before in (*tags, "O")]
    return np.where(allowed, 0, _FORBIDDEN).astype(np.float32)


def viterbi(emissions: Logits, transitions: Logits) -> list[int]:
    """Find the likeliest tags. `transitions` lead from each tag, and lastly from the start, to each tag."""
    scores, choices = transitions[-1] + emissions[0], []
    for row in emissions[1:]:
        ways = scores[:, None] + transitions[:-1]
        choices.append(ways.argmax(axis=0))
        scores = ways.max(axis=0) + row
    path = [int(scores.argmax())]
    for best_before in reversed(choices):
        path.append(int(best_before[path[-1]]))
    return path[::-1]


def best_path(head: str, logits: Logits) -> list[int]:
    """Find the likeliest tags among the well-formed sequences."""
    transitions, path = _transitions(head), logits.argmax(axis=1).tolist()
    if not transitions[[0, *path[:-1]], path].any():
        return list(path)
    return viterbi(logits, transitions)


def tagged_spans(head: str, rows: Logits, tokens: Tokenised) -> list[Tagged]:
    """Decode a head's spans. A word takes the tag of its first piece, and a placeholder is in no span."""
    logits = rows[:, HEADS[head].columns]
    if not logits.argmax(axis=1).any():
        return []
    firsts = [row for row, shape in enumerate(tokens.shapes) if shape != INSIDE_WORD]
    logits = logits[firsts]
    logits[[tokens.shapes[row] == PLACEHOLDER for row in firsts], 1:] = _FORBIDDEN
    words = list(pairwise([*firsts, len(rows)]))
    return [
        Tagged(kind, tokens.offsets[first][0], tokens.offsets[stop - 1][1], slice(first, stop))
        for first, stop, kind in spans_from_tags(
            words, [HEADS[head].labels[tag] for tag in best_path(head, logits)]
        )
    ]


def tag_probabilities(emissions: Array, transitions: Array) -> Array:
    """Compute a CRF's probability of each tag at each word, by the forward-backward algorithm."""
    forward, backward = [transitions[-1] + emissions[0]], [np.zeros_like(emissions[0])]
    for ahead, behind in zip(emissions[1:], emissions[:0:-1], strict=True):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + transitions[:-1], axis=0) + ahead)
        backward.append(np.logaddexp.reduce(transitions[:-1] + behind + backward[-1], axis=1))
    return softmax(np.array(forward) + np.array(backward[::-1]))
