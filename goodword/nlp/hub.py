"""Any Hugging Face sentiment classifier in place of our sentiment heads. Needs the `train` extra."""

import re
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from goodword.domain.errors import GoodwordError
from goodword.nlp.methods.model import MethodModel
from goodword.nlp.model import Model
from goodword.nlp.passages import with_sentiment_from

_MAX_TOKENS = 512
_NEGATIVE, _NEUTRAL, _POSITIVE = range(3)
_LABEL_PATTERNS = ("neg|^[12] star", "neu|^3 star", "pos|^[45] star")
_PROBES = {_NEGATIVE: "I hate it. Terrible! 😡", _POSITIVE: "I love it. Wonderful! 😍"}


class HubModel(MethodModel):
    """A model whose sentiment comes from a Hugging Face classifier, and all else from `base`."""

    def __init__(self, name: str, base: Model) -> None:
        # One thread, since threads can't share the tokenizer, and torch uses every core.
        super().__init__(
            name, partial(with_sentiment_from, self._classify), base, any_language=True, threads=1
        )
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
            # Unnamed labels, which the model's own predictions tell apart.
            meanings = [_NEUTRAL] * len(names)
            for meaning, probe in _PROBES.items():
                meanings[self._probabilities(probe).argmax()] = meaning
        if len(meanings) != len(names) or not {_NEGATIVE, _POSITIVE} <= set(meanings):
            raise GoodwordError(
                f"{self._id} is not a sentiment classifier: its labels are {', '.join(names)}"
            )
        return meanings

    @torch.inference_mode()
    def _probabilities(self, text: str) -> NDArray[np.float32]:
        """Classify one text alone, so that no other post affects it. A long one is split into windows."""
        windows = self._tokenizer(
            text,
            max_length=min(self._tokenizer.model_max_length, _MAX_TOKENS),
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        mask = windows["attention_mask"]
        probabilities = self._network(windows["input_ids"], attention_mask=mask).logits.float().softmax(-1)
        return np.asarray(np.average(probabilities.numpy(), axis=0, weights=mask.sum(-1).numpy()))

    def _classify(self, text: str) -> list[float]:
        return list((self._probabilities(text) @ self._our_labels).tolist())
