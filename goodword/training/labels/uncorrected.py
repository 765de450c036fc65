"""Corrections are a model's mistakes alone. The posts that nobody corrected show what it should keep."""

import logging
from collections.abc import Sequence

from goodword.config import Config
from goodword.domain.errors import GoodwordError
from goodword.domain.identities import digest
from goodword.domain.posts import Post
from goodword.store import open_store
from goodword.store.brands import BrandDirectory
from goodword.store.filters import EVERYTHING, Is
from goodword.training.example import Example, sentiment_example
from goodword.watchlist.watchlist import Watchlist

log = logging.getLogger(__name__)

# About as many as the model gets right for each that it gets wrong.
_POSTS_A_CORRECTION = 4
_NEWEST_MENTIONS = 20_000


def uncorrected_posts(examples: Sequence[Example], config: Config, watchlist: Watchlist) -> list[Example]:
    """Stored posts to go with the corrections among `examples`, under the labels that the monitor gave."""
    corrections = [example for example in examples if example.is_correction]
    if not corrections:
        return []
    brands = tuple(sorted({example.target for example in corrections if example.target}))
    texts, found = {example.request.text for example in examples}, dict[str, tuple[Post, str]]()
    try:
        with open_store(config, create=False) as store:
            directory = BrandDirectory(store)
            theirs = Is("brand", *(directory.find(name) or name for name in brands)) if brands else EVERYTHING
            for mention in store.mentions(theirs, "newest", _NEWEST_MENTIONS):
                text = mention.post.text
                if mention.label and not mention.corrected and text not in texts:
                    post = Post(key="", id="", text=text, time_ms=0, brand=directory.name(mention.brand))
                    found[digest(text, mention.brand)] = post, mention.label
        if len(found) < len(corrections):
            raise GoodwordError(f"the store has only {len(found):,} uncorrected mentions of their brands")
    except GoodwordError as error:
        raise GoodwordError(
            f"corrections are trained on beside the posts that needed none, from their store: {error}"
        ) from error
    chosen = sorted(found)[: _POSTS_A_CORRECTION * len(corrections)]
    log.info("%s", f"Adding {len(chosen):,} stored posts that nobody corrected")
    return [sentiment_example(*found[mark], watchlist) for mark in chosen]
