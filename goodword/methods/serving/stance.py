"""Serving `bert-bilstm-textcnn`: the stance of a reply."""

from pathlib import Path
from typing import cast

from msgspec.structs import replace
from tokenizers import Tokenizer

from goodword.analysis.cleaning import HANDLE, URL, unescape_in_place
from goodword.analysis.heads import STANCES
from goodword.analysis.model import Reading, Request
from goodword.analysis.model_files import GRAPH, read_tokenizer
from goodword.analysis.passages import with_names_hidden, with_probabilities
from goodword.methods.serving.folder import Array, Graph, softmax
from goodword.methods.serving.pieces import MOST_CHARACTERS, piece_rows
from goodword.records import Stance


def pair_of(request: Request) -> list[str]:
    texts = (request.premise or "", with_names_hidden(request))
    return [HANDLE.sub("@user", URL.sub("http", unescape_in_place(text[:MOST_CHARACTERS]))) for text in texts]


def pair_rows(tokenizer: Tokenizer, request: Request) -> Array:
    premise, reply = pair_of(request)
    return piece_rows(tokenizer.encode(premise, reply))


class Rereader:
    def __init__(self, folder: Path) -> None:
        self._tokenizer, self._run = read_tokenizer(folder), Graph(folder / GRAPH)

    def __call__(self, request: Request, reading: Reading) -> Reading:
        if request.premise is None:
            return reading
        [logits] = self._run(pair_rows(self._tokenizer, request))
        reading = replace(reading, stance=cast(Stance, STANCES[logits.argmax()]))
        return with_probabilities(request, reading, stance=softmax(logits).tolist())
