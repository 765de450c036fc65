"""The probabilities of a linear-chain CRF, whose `transitions` are as `likeliest_tags` takes them."""

import numpy as np

from goodword.nlp.methods.folder import Array, softmax


def tag_probabilities(emissions: Array, transitions: Array) -> Array:
    """Of each tag at each word, over all sequences: the forward-backward algorithm."""
    forward, backward = [transitions[-1] + emissions[0]], [np.zeros_like(emissions[0])]
    for ahead, behind in zip(emissions[1:], emissions[:0:-1], strict=True):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + transitions[:-1], axis=0) + ahead)
        backward.append(np.logaddexp.reduce(transitions[:-1] + behind + backward[-1], axis=1))
    return softmax(np.array(forward) + np.array(backward[::-1]))
