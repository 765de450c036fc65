"""Labelled posts, in the one shape that every method learns from and every model is measured on."""

import math
from collections.abc import Sequence

from msgspec import Struct

from goodword.domain.identities import digest
from goodword.domain.posts import Post
from goodword.nlp.methods.registry import Task
from goodword.nlp.model import Request
from goodword.nlp.passages import passages, with_names_hidden
from goodword.nlp.word_tags import Link, Marked
from goodword.training.example import fingerprint
from goodword.watchlist.matching import Matcher
from goodword.watchlist.watchlist import Watchlist


class Example(Struct, frozen=True):
    request: Request
    # A sentiment or a stance.
    label: str = ""
    # Which of the request's brands the sentiment is toward. None for the post as a whole.
    target: str | None = None
    entities: tuple[Marked, ...] = ()
    links: tuple[Link, ...] = ()
    # Made on the wall, and so a post that the monitor got wrong.
    is_correction: bool = False

    @property
    def task(self) -> Task:
        if not self.label:
            return "entities"
        if self.request.premise is not None:
            return "stance"
        return "aspects" if self.request.about_aspects else "sentiment"

    @property
    def passage(self) -> str:
        """What a classifier of whole texts is given for this label."""
        return dict(passages(self.request))[self.target] if self.target else with_names_hidden(self.request)


def aspect_example(text: str, aspect: str, label: str) -> Example:
    spans = Matcher({aspect: ()}).find(text).get(aspect, [])
    return Example(Request(text, {aspect: spans}, about_aspects=True), label, aspect)


def sentiment_example(post: Post, label: str, watchlist: Watchlist) -> Example:
    """The label is toward the post's declared brand, or the one that it names, or else of the whole post."""
    request = watchlist.request(post)
    declared = watchlist.request(Post(key="", id="", text="", time_ms=0, brand=post.brand)).brands
    targets = list(declared or request.brands)
    return Example(request, label, targets[0] if len(targets) == 1 else None)


def hold_out(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """The part to train on and the part held out, with all copies of a text on one side.

    A text's side follows from its hash, so most of what is held out stays so as a file grows.
    """
    texts = [example.request.text for example in examples]
    marks = [digest(seed, fingerprint(text) or text) for text in texts]
    distinct = sorted(set(marks))
    held = set(distinct[: min(math.ceil(share * len(distinct)), len(distinct) - 1)])
    sides: tuple[list[Example], list[Example]] = [], []
    for example, mark in zip(examples, marks, strict=True):
        sides[mark in held].append(example)
    return sides
