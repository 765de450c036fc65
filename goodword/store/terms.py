"""What a mention can be found by. Both stores index these very terms, and so find the same mentions."""

import hashlib
import re
from functools import lru_cache
from typing import Literal

from goodword.domain.identities import account
from goodword.domain.mentions import Mention
from goodword.nlp.cleaning import unescape_in_place
from goodword.nlp.folding import fold
from goodword.nlp.own_opinions import complains
from goodword.nlp.senses import Sense, senses
from goodword.nlp.subjects import aligned, judgements, named

Facet = Literal[
    "brand", "label", "source", "person", "handle", "stance", "emotion",
    "sense", "category", "term", "entity", "queue", "address", "original", "reposted",
]  # fmt: skip
Queue = Literal["waiting", "handled"]

# Scripts that are written with no spaces are found character by character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]{{1,40}}|[{_UNSPACED}\u2600-\u27bf\U0001f300-\U0001faff]")
_MAX_FOLLOWERS = 2**62


def word_terms(text: str) -> list[str]:
    """Its distinct words and emoji, in one spelling for every case and accent."""
    return list(dict.fromkeys(_WORD.findall(fold(unescape_in_place(text) if "&" in text else text))))


@lru_cache(maxsize=5000)
def tag(facet: Facet, value: str) -> str:
    """A term that no word can equal."""
    return "_" + hashlib.blake2b(f"{facet} {value}".encode(), digest_size=7).hexdigest()


def sense_tag(brand: str, sense: Sense) -> str:
    """Each brand clusters its senses in its own way."""
    return tag("sense", f"{sense} {brand}")


def queue_of(mention: Mention) -> Queue | None:
    if not complains(mention):
        return None
    return "handled" if mention.handled else None if mention.replied else "waiting"


def reach_of(mention: Mention) -> int:
    return max(0, min(mention.post.followers or 0, _MAX_FOLLOWERS))


def terms_of(mention: Mention) -> str:
    post = mention.post
    facets: dict[Facet, str | None] = {
        "brand": mention.brand,
        "label": mention.label or "unscored",
        "source": post.source,
        "person": post.person,
        "handle": account(post.handle) if post.handle and post.handle != post.author else None,
        "stance": mention.stance,
        "emotion": mention.emotion,
        "queue": queue_of(mention),
        # Any post may be corrected into a complaint, but it then looks for its reply itself.
        "address": post.address if complains(mention) else None,
        "original": post.original_address,
        "reposted": post.reposted_person,
    }
    terms = word_terms(post.text)
    terms += [tag(facet, value) for facet, value in facets.items() if value is not None]
    if mention.opinions:
        terms += [sense_tag(mention.brand, sense) for sense, _ in senses(mention)]
        terms += [tag(kind, identity) for kind, identity, _, _ in judgements(mention)]
    terms += [tag("entity", aligned(name)) for _, name in named(mention)]
    return " ".join(terms)
