"""The model in this process."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from goodword.analysis.decoding import decode
from goodword.analysis.heads import HEADS
from goodword.analysis.model import Reading, Request
from goodword.analysis.runners import Int8Runner, Runner, usable_cores
from goodword.analysis.tokens import WINDOW_TOKENS, PostTokeniser, Tokenised, Tokens
from goodword.errors import GoodwordError

SHIPPED_MODEL = Path(__file__).with_name("weights")


class LocalModel:
    def __init__(self, folder: Path | None = None, runner: Callable[[Path], Runner] = Int8Runner) -> None:
        folder = folder or SHIPPED_MODEL
        try:
            description = json.loads((folder / "model.json").read_bytes())
            if description["heads"] != {name: list(head.labels) for name, head in HEADS.items()}:
                raise ValueError("it was trained for another version of Goodword")
            self._id: str = description["id"]
            self._tokenise = PostTokeniser.load(folder)
            self._run = runner(folder / "model.onnx")
        except GoodwordError:
            raise
        except Exception as error:  # the tokenizer and the runtime raise no narrower type
            raise GoodwordError(f"{folder} is not a usable model folder: {error}") from error
        # The runtime releases the interpreter's lock, so one thread tokenises while the others compute.
        self._threads = ThreadPoolExecutor(usable_cores(), thread_name_prefix="model")

    def read(self, requests: Sequence[Request]) -> list[Reading]:
        size = self._run.posts_per_call
        calls = (requests[start : start + size] for start in range(0, len(requests), size))
        return [reading for readings in self._threads.map(self._read, calls) for reading in readings]

    def _read(self, requests: Sequence[Request]) -> list[Reading]:
        texts = [
            self._tokenise(r.text, [span for spans in r.brands.values() for span in spans]) for r in requests
        ]
        inputs = [self._inputs(request, text) for request, text in zip(requests, texts, strict=True)]
        outputs = iter(self._run([tokens for own in inputs for tokens in own]))
        readings = []
        for request, text, own in zip(requests, texts, inputs, strict=True):
            logits = [next(outputs) for _ in own]
            pair = logits.pop() if logits and request.premise is not None else None
            readings.append(decode(self._id, request, text, logits, pair))
        return readings

    def _inputs(self, request: Request, text: Tokenised) -> list[Tokens]:
        addressed = not all(request.brands.values())
        inputs = [text.window(start, addressed) for start in range(0, len(text.ids), WINDOW_TOKENS)]
        if inputs and request.premise is not None:
            inputs.append(text.after(self._tokenise(request.premise)))
        return inputs
