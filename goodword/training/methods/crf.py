"""A linear-chain conditional random field. `serving.chains` decodes it."""

import torch
from torch import Tensor, nn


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
