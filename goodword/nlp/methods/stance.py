"""Serving `bert-bilstm-textcnn`: the stance of a reply."""

from pathlib import Path
from typing import cast

from msgspec.structs import replace
from tokenizers import Tokenizer

from goodword.domain.mentions import Stance
from goodword.nlp.arrays import Array, softmax
from goodword.nlp.cleaning import HANDLE, URL, unescape_in_place
from goodword.nlp.heads import STANCES
from goodword.nlp.model import Prediction, Request
from goodword.nlp.model_files import GRAPH, read_tokenizer
from goodword.nlp.passages import with_names_hidden, with_probabilities
from goodword.nlp.runners import Graph
from goodword.nlp.tokens import MAX_CHARACTERS, piece_rows


def pair_of(request: Request) -> list[str]:
    texts = (request.premise or "", with_names_hidden(request))
    return [HANDLE.sub("@user", URL.sub("http", unescape_in_place(text[:MAX_CHARACTERS]))) for text in texts]


def pair_rows(tokenizer: Tokenizer, request: Request) -> Array:
    premise, reply = pair_of(request)
    return piece_rows(tokenizer.encode(premise, reply))


class Predictor:
    def __init__(self, folder: Path) -> None:
        self._tokenizer, self._run = read_tokenizer(folder), Graph(folder / GRAPH)

    def __call__(self, request: Request, prediction: Prediction) -> Prediction:
        if request.premise is None:
            return prediction
        [logits] = self._run(pair_rows(self._tokenizer, request))
        prediction = replace(prediction, stance=cast(Stance, STANCES[logits.argmax()]))
        return with_probabilities(request, prediction, stance=softmax(logits).tolist())
