"""A tagging head's logits to spans of whole words."""

from functools import cache
from typing import NamedTuple

import numpy as np

from goodword.nlp.heads import HEADS, Logits
from goodword.nlp.tokens import INSIDE_WORD, PLACEHOLDER, Tokenised

_FORBIDDEN = -1e4


class Tagged(NamedTuple):
    kind: str
    start: int
    end: int
    rows: slice


@cache
def _transitions(head: str) -> Logits:
    """A span can only be continued by a tag of its own kind, and a text starts as if after no span."""
    tags = HEADS[head].labels
    allowed = [[after[0] != "I" or before[1:] == after[1:] for after in tags] for before in (*tags, "O")]
    return np.where(allowed, 0, _FORBIDDEN).astype(np.float32)


def likeliest_tags(emissions: Logits, transitions: Logits) -> list[int]:
    """The Viterbi algorithm. `transitions` lead from each tag, and lastly from the start, to each tag."""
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
    """The likeliest tags among the well-formed sequences."""
    transitions, path = _transitions(head), logits.argmax(axis=1).tolist()
    if not transitions[[0, *path[:-1]], path].any():
        return list(path)
    return likeliest_tags(logits, transitions)


def tagged_spans(head: str, rows: Logits, tokens: Tokenised) -> list[Tagged]:
    """A word takes the tag of its first piece, and a placeholder is in no span."""
    logits = rows[:, HEADS[head].columns]
    if not logits.argmax(axis=1).any():
        return []
    firsts = [row for row, shape in enumerate(tokens.shapes) if shape != INSIDE_WORD]
    logits = logits[firsts]
    logits[[tokens.shapes[row] == PLACEHOLDER for row in firsts], 1:] = _FORBIDDEN
    spans: list[Tagged] = []
    for tag, first, stop in zip(best_path(head, logits), firsts, [*firsts[1:], len(rows)], strict=True):
        if tag:
            edge, kind = HEADS[head].labels[tag].split("-")
            first = spans.pop().rows.start if edge == "I" else first
            spans.append(
                Tagged(kind, tokens.offsets[first][0], tokens.offsets[stop - 1][1], slice(first, stop))
            )
    return spans
