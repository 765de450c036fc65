"""Encoders from tokens to vectors: a Hugging Face model, or a table of word embeddings."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from goodword.domain.errors import GoodwordError
from goodword.nlp.model_files import TOKENIZER, read_tokenizer
from goodword.nlp.tokens import MAX_PIECES

_SPECIAL_WORDS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
# Rarer words train the vector that stands for every unknown one.
_MIN_USES = 2


def _stored(tokenizer: Tokenizer, folder: Path, max_pieces: int = MAX_PIECES) -> Tokenizer:
    """Save a tokenizer and load it back, so that it is as it will be when served."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_pieces)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    return read_tokenizer(folder)


class Pretrained(nn.Module):
    def __init__(self, name: str, folder: Path) -> None:
        super().__init__()
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            theirs = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            # On short texts, eager attention trains faster than the fused kinds.
            self.model = AutoModel.from_pretrained(
                name, trust_remote_code=False, dtype=torch.float32, attn_implementation="eager"
            )
        except (OSError, ValueError) as error:
            raise GoodwordError(
                f"the encoder {name} can't be loaded ({str(error).splitlines()[0]}). "
                "Name a folder or another Hugging Face encoder with --encoder"
            ) from error
        if self.model.config.is_encoder_decoder or not hasattr(theirs, "backend_tokenizer"):
            raise GoodwordError(f"{name} is not an encoder with a fast tokenizer, as BERT and XLNet are")
        self.tokenizer = _stored(theirs.backend_tokenizer, folder, min(MAX_PIECES, theirs.model_max_length))
        self.width: int = self.model.config.hidden_size
        # XLNet was trained with segments, though its tokenizer may not list them.
        is_xlnet = self.model.config.model_type == "xlnet"
        self._takes_segments = "token_type_ids" in theirs.model_input_names or is_xlnet

    def forward(self, pieces: Tensor) -> Tensor:
        segments = {"token_type_ids": pieces[..., 1]} if self._takes_segments else {}
        states: Tensor = self.model(pieces[..., 0], attention_mask=pieces[..., 2], **segments)[0]
        return states.float()


class WordTable(nn.Module):
    """An embedding of each word of `texts`, random until it is trained or set."""

    def __init__(self, texts: Iterable[str], width: int, folder: Path) -> None:
        super().__init__()
        self._normalise = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
        self._split = pre_tokenizers.Split(Regex(r"[@#]?\w+|\S"), "removed", invert=True)
        uses = Counter(word for text in texts for word in self.words_of(text))
        self.words = [*_SPECIAL_WORDS, *(word for word, count in uses.items() if count >= _MIN_USES)]
        tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(self.words)}, "[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = self._normalise, self._split
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        self.tokenizer, self.width = _stored(tokenizer, folder), width
        self.vectors, self.segments = nn.Embedding(len(self.words), width), nn.Embedding(2, width)
        for table in (self.vectors, self.segments):
            nn.init.normal_(table.weight, std=0.1)

    def words_of(self, text: str) -> list[str]:
        return [word for word, _ in self._split.pre_tokenize_str(self._normalise.normalize_str(text))]

    def forward(self, pieces: Tensor) -> Tensor:
        states: Tensor = self.vectors(pieces[..., 0]) + self.segments(pieces[..., 1])
        return states
