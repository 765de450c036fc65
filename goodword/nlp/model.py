"""A model's interface, its request and its prediction, in this process or on Triton."""

from collections.abc import Collection, Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from goodword.domain.mentions import Entity, Opinion, Relation, Sentiment, Stance
from goodword.nlp.cleaning import Span


class Request(Struct, frozen=True):
    text: str
    # Where each brand is named. A brand with no spans is one that the post is addressed to.
    brands: dict[str, list[Span]] = {}
    # The text of the post that this one replies to.
    premise: str | None = None
    # Brands whose spans may be ordinary words, which the model must judge.
    doubtful: tuple[str, ...] = ()
    # Those of the spans that name a product.
    products: tuple[Span, ...] = ()
    # Both for `evaluate`. With the first, `brands` are aspects, whose words a model need not hide.
    about_aspects: bool = False
    wants_probabilities: bool = False

    @property
    def spans(self) -> list[Span]:
        return [span for spans in self.brands.values() for span in spans]

    def without(self, brands: Collection[str]) -> "Request":
        if not brands:
            return self
        return replace(
            self, brands={name: spans for name, spans in self.brands.items() if name not in brands}
        )


class Probabilities(Struct, frozen=True):
    """A prediction's class probabilities. Each list is in the order of SENTIMENTS or of STANCES."""

    sentiment: list[float] | None = None
    brands: dict[str, list[float]] = {}
    stance: list[float] | None = None
    # For the word that starts at each offset, the probability of each type of entity.
    entities: dict[int, dict[str, float]] = {}


class Prediction(Struct, frozen=True):
    model: str
    # None, with no brands either, for a post that can't be scored.
    sentiment: Sentiment | None
    brands: dict[str, Sentiment]
    entities: tuple[Entity, ...] = ()
    aspects: tuple[str, ...] = ()
    stance: Stance | None = None
    emotion: str | None = None
    complaint: float | None = None
    recommends: float | None = None
    opinions: tuple[Opinion, ...] = ()
    # The doubtful brands that the post turned out not to name.
    ruled_out: tuple[str, ...] = ()
    # Only a model that was trained on relations finds them.
    relations: tuple[Relation, ...] = ()
    probabilities: Probabilities | None = None


class Model(Protocol):
    def predict(self, requests: Sequence[Request]) -> list[Prediction]:
        """Give one prediction a request, in order and independently. May raise UnavailableError."""
