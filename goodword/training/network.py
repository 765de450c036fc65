"""The encoder with its heads, in torch."""

import unicodedata
from typing import Any

import torch
from tokenizers import Regex, Tokenizer, normalizers
from torch import nn
from transformers import AutoTokenizer, BertModel

from goodword.nlp.heads import HEADS, LABEL_COLUMNS, LINK_KEY, LINK_QUERY, OUTPUT_WIDTH
from goodword.nlp.tokens import BRAND_ID, HANDLE_ID, SHAPE_COUNT, URL_ID
from goodword.training.batches import LINKED, UNLINKED, Batch

# Per labelled row. A post has one sentiment but many tags, and its language is easy.
LOSS_WEIGHTS = {
    "sentiment": 1,
    "language": 0.3,
    "stance": 1,
    "emotion": 0.7,
    "complaint": 0.6,
    "recommends": 0.8,
    "toward_brand": 0.8,
    "entity": 0.4,
    "aspect": 0.3,
    "opinion": 0.3,
    "polarity": 0.25,
    "category": 0.2,
}
_LINK_LOSS_WEIGHT = 0.3
_MASKED = -1e4
_RATE_SHARE_PER_LAYER = 0.94  # the lower layers change less, and keep more of their pretraining
_PLACEHOLDER_MEANINGS = {BRAND_ID: "company brand", HANDLE_ID: "@ user", URL_ID: "http link"}


def negative_log_likelihood(logits: torch.Tensor, allowed: torch.Tensor) -> torch.Tensor:
    """Sum the negative log probability of each row's allowed labels, over the rows that have any."""
    # Masking, unlike picking rows out, does not make the CPU wait for a GPU.
    losses = -logits.log_softmax(-1).masked_fill(~allowed, _MASKED).logsumexp(-1)
    return (losses * allowed.any(-1)).sum()


def soft_cross_entropy(logits: torch.Tensor, target_logits: torch.Tensor) -> torch.Tensor:
    return -(target_logits.softmax(-1) * logits.log_softmax(-1)).sum(-1)


def _link_loss(outputs: torch.Tensor, links: torch.Tensor) -> torch.Tensor:
    """Compute a loss that pushes each opinion's targets above zero, and its other tokens, together, below."""
    linked = outputs[:, : links.shape[1]]
    scores = (linked[..., LINK_QUERY] @ linked[..., LINK_KEY].mT).float()
    sides = [(-side * scores).masked_fill(links != side, _MASKED) for side in (LINKED, UNLINKED)]
    return nn.functional.softplus(torch.stack(sides).logsumexp(-1)).sum()


def labelled_loss(outputs: torch.Tensor, batch: Batch) -> torch.Tensor:
    logits = outputs[..., :LABEL_COLUMNS] + batch.log_prior[:, None]
    total = _LINK_LOSS_WEIGHT * _link_loss(outputs, batch.links)
    for head in HEADS.values():
        loss = negative_log_likelihood(logits[..., head.columns], batch.allowed[..., head.columns])
        total = total + LOSS_WEIGHTS[head.name] * loss
    return total


class Network(nn.Module):
    def __init__(self, encoder: BertModel) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.shapes = nn.Embedding(SHAPE_COUNT, width)
        nn.init.zeros_(self.shapes.weight)
        self.heads = nn.Linear(width, OUTPUT_WIDTH)
        nn.init.normal_(self.heads.weight, std=0.02)

    def states(self, tokens: torch.Tensor) -> torch.Tensor:
        ids, shapes, segments = tokens.long().unbind(-1)
        embedded = self.encoder.embeddings.word_embeddings(ids) + self.shapes(shapes)
        hidden = self.encoder(inputs_embeds=embedded, token_type_ids=segments, attention_mask=ids != 0)
        states: torch.Tensor = hidden.last_hidden_state
        return states

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.heads(self.states(tokens))
        return logits.float()

    def states_of(self, batch: Batch) -> torch.Tensor:
        return self.states(batch.tokens)

    def outputs(self, batch: Batch) -> torch.Tensor:
        logits: torch.Tensor = self.heads(self.states_of(batch))
        return logits.float()


def parameter_groups(network: Network) -> list[dict[str, Any]]:
    fresh = [*network.heads.parameters(), *network.shapes.parameters()]
    groups = [{"params": network.encoder.embeddings.parameters(), "scale": 1}, {"params": fresh, "scale": 4}]
    for depth, layer in enumerate(reversed(network.encoder.encoder.layer)):
        groups.append({"params": layer.parameters(), "scale": _RATE_SHARE_PER_LAYER**depth})
    return groups


def _emoji() -> list[str]:
    pictographs = map(chr, (*range(0x2600, 0x27C0), 0x2B50, *range(0x1F300, 0x1FB00)))
    return [character for character in pictographs if unicodedata.category(character) == "So"]


def from_pretrained(name: str, layers: int) -> tuple[Network, Tokenizer]:
    """Build a network on a BERT encoder's lowest layers. Its vocabulary gains emoji and our placeholders."""
    tokenizer = Tokenizer.from_str(AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    skin_tones = normalizers.Replace(Regex("[\U0001f3fb-\U0001f3ff]"), "")
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), skin_tones, tokenizer.normalizer])
    new_emoji = [emoji for emoji in _emoji() if tokenizer.token_to_id(emoji) is None]
    tokenizer.add_tokens(new_emoji)

    # Mixed texts are noise enough: more dropout would only blur what the teacher says.
    encoder = BertModel.from_pretrained(
        name,
        add_pooling_layer=False,
        num_hidden_layers=layers,
        attention_probs_dropout_prob=0.0,
        hidden_dropout_prob=0.05,
    )
    encoder.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    meanings = {tokenizer.token_to_id(emoji): unicodedata.name(emoji) for emoji in new_emoji}
    table = encoder.embeddings.word_embeddings.weight.data
    for token_id, meaning in (meanings | _PLACEHOLDER_MEANINGS).items():
        table[token_id] = table[tokenizer.encode(meaning, add_special_tokens=False).ids].mean(0)
    return Network(encoder), tokenizer
