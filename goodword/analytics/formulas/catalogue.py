"""Which products answer a complaint, by the cosine of TF-IDF vectors. Pure."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from goodword.domain.mentions import Mention
from goodword.nlp.own_opinions import own_opinions
from goodword.nlp.vocabulary import NOT, OPPOSITES, VAGUE, concepts

_MAX_MATCHES = 3


class Product(NamedTuple):
    name: str
    description: str
    id: str | None = None
    url: str | None = None


def _wanted(mention: Mention) -> Counter[str]:
    """The complaint's words, with each fault turned into its opposite and the aspects counted again."""
    text = mention.post.text
    for name in (*mention.names, *mention.other_names):
        text = text.replace(name, " ")
    wanted = Counter(concepts(text))
    for opinion in own_opinions(mention):
        if opinion.label == "negative":
            if opinion.aspect not in mention.names:
                wanted.update(concepts(opinion.aspect))
            # "Not comfortable" already names what is wanted.
            if NOT not in (faults := concepts(opinion.opinion)):
                for fault in faults:
                    if wanted.pop(fault, 0) and fault in OPPOSITES:
                        wanted[OPPOSITES[fault]] += 1
    for vague in VAGUE:
        del wanted[vague]
    return wanted


class Catalogue:
    def __init__(self, products: Sequence[Product]) -> None:
        self._products = products
        counts = [Counter(concepts(f"{product.name}. {product.description}")) for product in products]
        self._holders = Counter(concept for own in counts for concept in own)
        self._postings = defaultdict(list)
        for number, own in enumerate(counts):
            for concept, weight in self._unit_vector(own).items():
                self._postings[concept].append((number, weight))

    def _unit_vector(self, counts: Counter[str]) -> dict[str, float]:
        vector = {
            concept: count * (1 + math.log((1 + len(self._products)) / (1 + self._holders[concept])))
            for concept, count in counts.items()
        }
        length = math.hypot(*vector.values())
        return {concept: weight / length for concept, weight in vector.items()}

    def answers(self, complaint: Mention) -> list[tuple[Product, float]]:
        """The best first, with their cosines. A product that shares no word with it is left out."""
        cosines: dict[int, float] = defaultdict(float)
        for concept, weight in self._unit_vector(_wanted(complaint)).items():
            for number, theirs in self._postings.get(concept, ()):
                cosines[number] += weight * theirs
        best = heapq.nsmallest(_MAX_MATCHES, cosines, key=lambda number: (-cosines[number], number))
        return [(self._products[number], cosines[number]) for number in best]
