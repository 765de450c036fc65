"""A linear-chain conditional random field. `serving.chains` decodes it."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Crf(nn.Module):
    """With `learned` off, every transition stays at 0, and each word is tagged on its own."""

    def __init__(self, tags: int, learned: bool) -> None:
        super().__init__()
        # From each tag, and lastly from the start, to each tag.
        self.transitions = nn.Parameter(torch.zeros(tags + 1, tags), requires_grad=learned)

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The negative log likelihood of `tags`, for the mean text."""
        emissions = emissions.float()
        before = nn.functional.pad(tags[:, :-1], (1, 0), value=len(self.transitions) - 1)
        scores = emissions.gather(-1, tags[..., None])[..., 0] + self.transitions[before, tags]
        return (self._log_total(emissions, mask) - (scores * mask).sum(1)).mean()

    def _log_total(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Over every sequence of tags: the forward algorithm."""
        if not self.transitions.requires_grad:
            return (emissions.logsumexp(-1) * mask).sum(1)
        first, *rest = emissions.unbind(1)
        totals, steps = [self.transitions[-1] + first], self.transitions[:-1]
        for row in rest:
            totals.append((totals[-1][..., None] + steps).logsumexp(1) + row)
        return torch.stack(totals, 1).logsumexp(-1).gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]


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
