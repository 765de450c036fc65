"""Any Hugging Face sentiment classifier in place of our sentiment heads. Needs the `train` extra."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from msgspec.structs import replace
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from goodword.analysis.decoding import sentiment_from
from goodword.analysis.model import Model, Reading, Request
from goodword.errors import GoodwordError
from goodword.records import Sentiment

_MOST_TOKENS = 512
# What the widely used tweet classifiers saw in place of names.
_HIDDEN_NAME = "@user"
_SENTENCE = re.compile(r".+?(?:[.!?;]+\s|\n|$)", re.DOTALL)
_NEGATIVE, _NEUTRAL, _POSITIVE = range(3)
_LABEL_PATTERNS = ("neg|^[12] star", "neu|^3 star", "pos|^[45] star")
_PROBES = {_NEGATIVE: "I hate it. Terrible! 😡", _POSITIVE: "I love it. Wonderful! 😍"}


def _with_names_hidden(request: Request, start: int, end: int) -> str:
    pieces = []
    for name_start, name_end in sorted(set(request.spans)):
        if start <= name_start < end:
            pieces += [request.text[start:name_start], _HIDDEN_NAME]
            start = name_end
    return "".join([*pieces, request.text[start:end]])


def _passages(request: Request) -> Iterator[tuple[str, str]]:
    """Each brand with the text to judge it by: all of a post with one brand, or else its own sentences."""
    sentences = [found.span() for found in _SENTENCE.finditer(request.text)]
    for brand, spans in request.brands.items():
        own = [(start, end) for start, end in sentences if any(start <= at < end for at, _ in spans)]
        parts = own if own and len(request.brands) > 1 else [(0, len(request.text))]
        yield brand, "".join(_with_names_hidden(request, *part) for part in parts)


class HubModel:
    """`others` gives all but the sentiment."""

    def __init__(self, name: str, others: Model) -> None:
        self._name, self._others = name, others
        logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._network, loaded = AutoModelForSequenceClassification.from_pretrained(
                name, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            reason = str(error).splitlines()[0]
            raise GoodwordError(
                f"{name} is no model folder, and can't be loaded by name: {reason}"
            ) from error
        if loaded["missing_keys"]:
            raise GoodwordError(
                f"{name} is not a sentiment classifier: it has no trained classification head"
            )
        self._our_labels = np.eye(3)[self._label_meanings()]

    def _label_meanings(self) -> list[int]:
        names = [name.lower() for _, name in sorted(self._network.config.id2label.items())]
        meanings = [n for name in names for n, form in enumerate(_LABEL_PATTERNS) if re.search(form, name)]
        if len(names) in (2, 3) and all(name.startswith("label_") for name in names):
            # Unnamed labels, which the model's own answers tell apart.
            meanings = [_NEUTRAL] * len(names)
            for meaning, probe in _PROBES.items():
                meanings[self._probabilities(probe).argmax()] = meaning
        if len(meanings) != len(names) or not {_NEGATIVE, _POSITIVE} <= set(meanings):
            raise GoodwordError(
                f"{self._name} is not a sentiment classifier: its labels are {', '.join(names)}"
            )
        return meanings

    @torch.inference_mode()
    def _probabilities(self, text: str) -> NDArray[np.float32]:
        """One text at a time, so that no post can sway another. A long one is read in windows."""
        windows = self._tokenizer(
            text,
            max_length=min(self._tokenizer.model_max_length, _MOST_TOKENS),
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        mask = windows["attention_mask"]
        probabilities = self._network(windows["input_ids"], attention_mask=mask).logits.float().softmax(-1)
        return np.asarray(np.average(probabilities.numpy(), axis=0, weights=mask.sum(-1).numpy()))

    def _sentiment(self, text: str) -> Sentiment:
        return sentiment_from((self._probabilities(text) @ self._our_labels).tolist())

    def _reread(self, request: Request, reading: Reading) -> Reading:
        reading = replace(reading, model=self._name)
        if not request.text.strip():
            return reading
        request = request.without(reading.ruled_out)
        whole, passages = _with_names_hidden(request, 0, len(request.text)), dict(_passages(request))
        judged = {text: self._sentiment(text) for text in {whole, *passages.values()}}
        brands = {brand: judged[text] for brand, text in passages.items()}
        return replace(reading, sentiment=judged[whole], brands=brands)

    def read(self, requests: Sequence[Request]) -> list[Reading]:
        return list(map(self._reread, requests, self._others.read(requests)))
