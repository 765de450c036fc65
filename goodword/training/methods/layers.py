"""Layers that the methods share: a linear-chain CRF, and recurrent layers over padded batches."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class Crf(nn.Module):
    """A CRF, which `nlp.tagging` decodes. With `learned` off, each word is tagged on its own."""

    def __init__(self, tags: int, learned: bool) -> None:
        super().__init__()
        # From each tag, and lastly from the start, to each tag.
        self.transitions = nn.Parameter(torch.zeros(tags + 1, tags), requires_grad=learned)

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Compute the negative log likelihood of `tags`, averaged over the texts."""
        emissions = emissions.float()
        before = nn.functional.pad(tags[:, :-1], (1, 0), value=len(self.transitions) - 1)
        scores = emissions.gather(-1, tags[..., None])[..., 0] + self.transitions[before, tags]
        return (self._log_partition(emissions, mask) - (scores * mask).sum(1)).mean()

    def _log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Compute the log partition function, by the forward algorithm."""
        if not self.transitions.requires_grad:
            return (emissions.logsumexp(-1) * mask).sum(1)
        first, *rest = emissions.unbind(1)
        totals, steps = [self.transitions[-1] + first], self.transitions[:-1]
        for row in rest:
            totals.append((totals[-1][..., None] + steps).logsumexp(1) + row)
        return torch.stack(totals, 1).logsumexp(-1).gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]


def run_recurrent(recurrent: nn.RNNBase, states: Tensor, mask: Tensor) -> Tensor:
    """Run a recurrent layer on a padded batch. Padding changes no state, and its own are zero."""
    if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return torch.as_tensor(recurrent(states)[0])  # one text, which has no padding
    # In half precision, small errors would add up from word to word.
    with torch.autocast(states.device.type, enabled=False):
        packed = pack_padded_sequence(
            states.float(), mask.sum(1).cpu(), batch_first=True, enforce_sorted=False
        )
        return pad_packed_sequence(recurrent(packed)[0], batch_first=True, total_length=mask.shape[1])[0]


def last_state(states: Tensor, mask: Tensor) -> Tensor:
    """Pick each text's last state before its padding."""
    is_last = mask - nn.functional.pad(mask[:, 1:], (0, 1))
    return (states * is_last[..., None]).sum(1)
