"""Running the model in this process."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from msgspec.structs import replace

from goodword.nlp.decoding import decode, ordinary_words
from goodword.nlp.heads import LABELS_BY_HEAD
from goodword.nlp.model import Prediction, Request
from goodword.nlp.model_files import DESCRIPTION, GRAPH, SHIPPED_MODEL, loading, read_tokenizer
from goodword.nlp.runners import Int8Runner, Runner, usable_cores
from goodword.nlp.tokens import WINDOW_TOKENS, PostTokeniser, Tokenised, Tokens


class LocalModel:
    def __init__(self, folder: Path | None = None, runner: Callable[[Path], Runner] = Int8Runner) -> None:
        folder = folder or SHIPPED_MODEL
        with loading(folder):
            description = json.loads((folder / DESCRIPTION).read_bytes())
            if description["heads"] != LABELS_BY_HEAD:
                raise ValueError("it was trained for another version of Goodword")
            self._id: str = description["id"]
            self._tokenise = PostTokeniser(read_tokenizer(folder))
            self._run = runner(folder / GRAPH)
        # The runtime releases the interpreter's lock, so one thread tokenises while the others compute.
        self._threads = ThreadPoolExecutor(usable_cores(), thread_name_prefix="model")

    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        size = self._run.posts_per_call
        calls = (requests[start : start + size] for start in range(0, len(requests), size))
        return [
            prediction
            for predictions in self._threads.map(self._predict, calls)
            for prediction in predictions
        ]

    def _predict(self, requests: Sequence[Request]) -> list[Prediction]:
        ruled_out = [self._ordinary_words(request) if request.doubtful else () for request in requests]
        requests = list(map(Request.without, requests, ruled_out))
        texts = [self._tokenise(request.text, request.spans) for request in requests]
        inputs = [self._inputs(request, text) for request, text in zip(requests, texts, strict=True)]
        outputs = iter(self._run([tokens for own in inputs for tokens in own]))
        predictions = []
        for request, text, own, words in zip(requests, texts, inputs, ruled_out, strict=True):
            logits = [next(outputs) for _ in own]
            pair = logits.pop() if logits and request.premise is not None else None
            predictions.append(replace(decode(self._id, request, text, logits, pair), ruled_out=words))
        return predictions

    def _ordinary_words(self, request: Request) -> tuple[str, ...]:
        text = self._tokenise(request.text)
        inputs = self._inputs(Request(request.text), text)
        return ordinary_words(request, text, self._run(inputs)) if inputs else request.doubtful

    def _inputs(self, request: Request, text: Tokenised) -> list[Tokens]:
        addressed = not all(request.brands.values())
        inputs = [text.window(start, addressed) for start in range(0, len(text.ids), WINDOW_TOKENS)]
        if inputs and request.premise is not None:
            inputs.append(text.after(self._tokenise(request.premise)))
        return inputs
