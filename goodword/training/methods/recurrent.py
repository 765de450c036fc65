"""Recurrent layers over padded batches."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


def read_in_order(recurrent: nn.RNNBase, states: Tensor, mask: Tensor) -> Tensor:
    """A recurrent layer's states, which padding leaves alone, and which are zero at the padding."""
    if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return torch.as_tensor(recurrent(states)[0])  # one text, which has no padding
    # In half precision, small errors would add up from word to word.
    with torch.autocast(states.device.type, enabled=False):
        packed = pack_padded_sequence(
            states.float(), mask.sum(1).cpu(), batch_first=True, enforce_sorted=False
        )
        return pad_packed_sequence(recurrent(packed)[0], batch_first=True, total_length=mask.shape[1])[0]


def last_state(states: Tensor, mask: Tensor) -> Tensor:
    """Each text's state before its padding."""
    is_last = mask - nn.functional.pad(mask[:, 1:], (0, 1))
    return (states * is_last[..., None]).sum(1)
