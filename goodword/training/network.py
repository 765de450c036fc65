"""The encoder with its heads, in torch."""

import unicodedata

import torch
from tokenizers import Regex, Tokenizer, normalizers
from torch import nn
from transformers import AutoTokenizer, BertModel

from goodword.analysis.heads import HEADS, OUTPUT_WIDTH
from goodword.analysis.tokens import BRAND_ID, HANDLE_ID, SHAPE_COUNT, URL_ID
from goodword.training.batches import Batch

# Per labelled row. A post has one sentiment but many tags, and its language is easy.
_LOSS_WEIGHTS = {
    "sentiment": 1,
    "language": 0.3,
    "stance": 1,
    "toward_brand": 0.7,
    "entity": 0.3,
    "aspect": 0.2,
}
_PLACEHOLDER_MEANINGS = {BRAND_ID: "company brand", HANDLE_ID: "@ user", URL_ID: "http link"}


class Network(nn.Module):
    def __init__(self, encoder: BertModel) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.shapes = nn.Embedding(SHAPE_COUNT, width)
        nn.init.zeros_(self.shapes.weight)
        self.heads = nn.Linear(width, OUTPUT_WIDTH)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        ids, shapes, segments = tokens.long().unbind(-1)
        embedded = self.encoder.embeddings.word_embeddings(ids) + self.shapes(shapes)
        hidden = self.encoder(inputs_embeds=embedded, token_type_ids=segments, attention_mask=ids != 0)
        logits: torch.Tensor = self.heads(hidden.last_hidden_state)
        return logits.float()

    def loss(self, batch: Batch) -> torch.Tensor:
        """The summed negative log of the probability that each labelled row gives to its allowed labels."""
        logits = self(batch.tokens) + batch.log_prior[:, None]
        total: torch.Tensor = logits.new_zeros(())
        for head in HEADS.values():
            allowed = batch.allowed[..., head.columns]
            labelled = allowed.any(-1)
            log_probabilities = logits[..., head.columns][labelled].log_softmax(-1)
            likelihood = log_probabilities.masked_fill(~allowed[labelled], -torch.inf).logsumexp(-1)
            total = total - _LOSS_WEIGHTS[head.name] * likelihood.sum()
        return total


def _emoji() -> list[str]:
    pictographs = map(chr, (*range(0x2600, 0x27C0), 0x2B50, *range(0x1F300, 0x1FB00)))
    return [character for character in pictographs if unicodedata.category(character) == "So"]


def from_pretrained(name: str) -> tuple[Network, Tokenizer]:
    """A new network on a pretrained BERT encoder, whose vocabulary gains emoji and our placeholders."""
    tokenizer = Tokenizer.from_str(AutoTokenizer.from_pretrained(name).backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.no_truncation()
    skin_tones = normalizers.Replace(Regex("[\U0001f3fb-\U0001f3ff]"), "")
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), skin_tones, tokenizer.normalizer])
    new_emoji = [emoji for emoji in _emoji() if tokenizer.token_to_id(emoji) is None]
    tokenizer.add_tokens(new_emoji)

    # Attention dropout is slow on a CPU, and eager attention trains faster there than the fused kind.
    encoder = BertModel.from_pretrained(
        name, add_pooling_layer=False, attention_probs_dropout_prob=0.0, attn_implementation="eager"
    )
    encoder.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
    meanings = {tokenizer.token_to_id(emoji): unicodedata.name(emoji) for emoji in new_emoji}
    table = encoder.embeddings.word_embeddings.weight.data
    for token_id, meaning in (meanings | _PLACEHOLDER_MEANINGS).items():
        table[token_id] = table[tokenizer.encode(meaning, add_special_tokens=False).ids].mean(0)
    return Network(encoder), tokenizer
