"""Decoding a linear-chain CRF. `transitions` lead from each tag, and lastly from the start, to each tag."""

import numpy as np

from goodword.methods.serving.folder import Array, softmax


def likeliest_tags(emissions: Array, transitions: Array) -> list[int]:
    """The Viterbi algorithm."""
    scores, choices = transitions[-1] + emissions[0], []
    for row in emissions[1:]:
        ways = scores[:, None] + transitions[:-1]
        choices.append(ways.argmax(axis=0))
        scores = ways.max(axis=0) + row
    path = [int(scores.argmax())]
    for best_before in reversed(choices):
        path.append(int(best_before[path[-1]]))
    return path[::-1]


def tag_probabilities(emissions: Array, transitions: Array) -> Array:
    """Of each tag at each word, over all sequences: the forward-backward algorithm."""
    forward, backward = [transitions[-1] + emissions[0]], [np.zeros_like(emissions[0])]
    for ahead, behind in zip(emissions[1:], emissions[:0:-1], strict=True):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + transitions[:-1], axis=0) + ahead)
        backward.append(np.logaddexp.reduce(transitions[:-1] + behind + backward[-1], axis=1))
    return softmax(np.array(forward) + np.array(backward[::-1]))
