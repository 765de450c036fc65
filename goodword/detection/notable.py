"""The `notable_post` rules: single posts that someone should see, whatever the counts say."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from goodword.config.alerts import Alerts
from goodword.config.brands import Brand
from goodword.detection.people import People, original_of
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention
from goodword.domain.posts import Post
from goodword.watchlist.matching import Matcher

Cause = Literal["watchword", "reach", "reposts"]
# A count on the post may have built up over days, so it must be larger than one that we saw in an hour.
_COUNTED_REPOSTS_FACTOR = 10


class Notable(NamedTuple):
    """One reason to raise a post."""

    cause: Cause
    reason: str
    observed: int
    # The same for a post and its reposts, and for all posts with one watchword.
    dedup_key: str


class NotableRules:
    """One brand's watchwords and limits of reach."""

    def __init__(self, brand: Brand, settings: Alerts) -> None:
        self._watchwords = Matcher(
            {word: (f"{word}s", f"{word.removesuffix('e')}ed") for word in brand.watchwords}
        )
        self._has_watchwords = bool(brand.watchwords)
        self._followers = settings.notable_followers / brand.sensitivity
        self._reposts = settings.notable_reposts / brand.sensitivity

    def __call__(self, mention: Mention, people: People) -> list[Notable]:
        """List the reasons to raise the mention, best first. The best may have been raised already."""
        post, reasons = mention.post, []
        # News of a recall often reads as neutral.
        if self._has_watchwords and mention.label != "positive":
            for word in sorted(self._watchwords.find(post.text)):
                reasons.append(Notable("watchword", f"has the watchword {word}", 1, word))
        return [*reasons, *self._of_reach(post, people)] if mention.label == "negative" else reasons

    def _of_reach(self, post: Post, people: People) -> Iterator[Notable]:
        original = original_of(post)
        dedup_key = digest(original or post.id)
        if post.followers and post.followers >= self._followers:
            yield Notable("reach", f"its author has {post.followers:,} followers", 1, dedup_key)
        if original and (reposters := people.reposters(original)) >= self._reposts:
            yield Notable("reposts", f"reposted by {reposters:,} people within an hour", reposters, dedup_key)
        if post.reposts and post.reposts >= self._reposts * _COUNTED_REPOSTS_FACTOR:
            yield Notable("reposts", f"reposted {post.reposts:,} times", post.reposts, dedup_key)
