"""The training example, which every data set and file of labels is read into, and its splits."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from goodword.domain.identities import digest
from goodword.domain.posts import Post
from goodword.nlp.cleaning import Span, words
from goodword.nlp.methods.registry import Task
from goodword.nlp.model import Request
from goodword.nlp.passages import passages, with_names_hidden
from goodword.nlp.word_tags import Link, TypedSpan
from goodword.watchlist.matching import Matcher
from goodword.watchlist.watchlist import Watchlist

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")
# The labels that may be right. A set often says only "not negative", or knows no products.
Allowed = tuple[str, ...]

YES, NO = ("yes",), ("no",)
NOT_NEGATIVE = ("neutral", "positive")
NOT_POSITIVE = ("negative", "neutral")
# What a synthetic text has in place of a brand's name.
DUMMY_BRAND = "Brand"


@dataclass(frozen=True)
class Tagging:
    spans: dict[Span, Allowed]
    # Kinds that the set's labellers did not mark, which its unmarked words may still be.
    unmarked: Allowed = ()


@dataclass(frozen=True)
class OpinionLabel:
    """An opinion of an aspect or a brand. Either may be only implied."""

    opinion: Span | None
    target: Span | None
    polarity: str
    category: Allowed = ()


@dataclass(frozen=True)
class Example:
    text: str
    split: Split = "train"
    sentiment: Allowed = ()
    brands: dict[Span, Allowed] = field(default_factory=dict)
    # The text is addressed to a brand that it does not name, and `sentiment` is toward that brand.
    addressed: bool = False
    premise: str | None = None
    stance: Allowed = ()
    entities: Tagging | None = None
    aspects: Tagging | None = None
    # None where the set does not mark opinions.
    opinion_labels: tuple[OpinionLabel, ...] | None = None
    emotion: Allowed = ()
    complaint: Allowed = ()
    recommends: Allowed = ()
    english: bool = True
    # How often it is seen, against the rest of its set: more for a rare label.
    repeats: float = 1
    links: tuple[Link, ...] = ()
    # These four are the matcher's findings, as in `Request`. Public sets have spans without names.
    names: dict[str, list[Span]] = field(default_factory=dict)
    doubtful: tuple[str, ...] = ()
    products: tuple[Span, ...] = ()
    about_aspects: bool = False
    # Which of `names` the sentiment is toward. None for the post as a whole.
    target: str | None = None
    # Made on the wall, and so a post that the monitor got wrong.
    is_correction: bool = False

    @classmethod
    def from_request(cls, request: Request, label: str, target: str | None = None) -> "Example":
        """Label a request: with a stance if it has a premise, and otherwise with a sentiment."""
        is_pair = request.premise is not None
        return cls(
            request.text,
            sentiment=() if is_pair else (label,),
            stance=(label,) if is_pair else (),
            premise=request.premise,
            brands=dict.fromkeys(request.spans, ()),
            names=request.brands,
            doubtful=request.doubtful,
            products=request.products,
            about_aspects=request.about_aspects,
            target=target,
        )

    @property
    def request(self) -> Request:
        brands = self.names or {str(span): [span] for span in self.brands}
        return Request(self.text, brands, self.premise, self.doubtful, self.products, self.about_aspects)

    @property
    def label(self) -> str:
        """The stance or sentiment of an example that allows only one, or "" if it has neither."""
        return next(iter(self.stance or self.sentiment), "")

    @property
    def entity_spans(self) -> list[TypedSpan]:
        spans = self.entities.spans if self.entities else {}
        return [TypedSpan(*span, kinds[0]) for span, kinds in spans.items()]

    @property
    def task(self) -> Task:
        if not self.label:
            return "entities"
        if self.premise is not None:
            return "stance"
        return "aspects" if self.about_aspects else "sentiment"

    @property
    def passage(self) -> str:
        """The text that a classifier of whole texts is given for this label."""
        return dict(passages(self.request))[self.target] if self.target else with_names_hidden(self.request)


def hashed_split(text: str) -> Split:
    """Assign a text to a split by its hash: a fifth for test and a twentieth for dev."""
    remainder = int(hashlib.sha256(text.encode()).hexdigest(), 16) % 20
    if remainder % 5 == 0:
        return "test"
    return "dev" if remainder == 1 else "train"


def carved_split(text: str) -> Split:
    """Assign a text to train or dev, for a set that has its own test split or needs none."""
    return "dev" if hashed_split(text) == "dev" else "train"


def fingerprint(text: str) -> str:
    """Normalise a text, so that copies which are spaced, cased or anonymised differently compare equal."""
    return "".join(filter(str.isalnum, "".join(words(text))))


def aspect_example(text: str, aspect: str, label: str) -> Example:
    spans = Matcher({aspect: ()}).find(text).get(aspect, [])
    return Example.from_request(Request(text, {aspect: spans}, about_aspects=True), label, aspect)


def sentiment_example(post: Post, label: str, watchlist: Watchlist) -> Example:
    """Label a post: toward its declared brand, or the one that it names, or else as a whole."""
    request = watchlist.request(post)
    declared = watchlist.request(Post(key="", id="", text="", time_ms=0, brand=post.brand)).brands
    targets = list(declared or request.brands)
    return Example.from_request(request, label, targets[0] if len(targets) == 1 else None)


def hold_out(examples: Sequence[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Split examples into a part to train on and a part held out, with all copies of a text on one side.

    A text's side follows from its hash, so most of what is held out stays so as a file grows.
    """
    keys = [digest(seed, fingerprint(example.text) or example.text) for example in examples]
    distinct = sorted(set(keys))
    held = set(distinct[: min(math.ceil(share * len(distinct)), len(distinct) - 1)])
    sides: tuple[list[Example], list[Example]] = [], []
    for example, key in zip(examples, keys, strict=True):
        sides[key in held].append(example)
    return sides
