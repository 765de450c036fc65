"""Deduplicates posts into people, so that neither one author nor pasted copies pass for a crowd."""

from collections import OrderedDict
from collections.abc import Hashable

from goodword.domain.identities import Person
from goodword.domain.mentions import Mention
from goodword.domain.posts import Post
from goodword.domain.times import HOUR_MS
from goodword.nlp.cleaning import words

WINDOW_MS = HOUR_MS
_MAX_ENTRIES = 200_000
# Shorter posts, such as "Acme is down", are the same by chance.
_MIN_WORDS_IN_A_COPY = 4


def original_of(post: Post) -> str | None:
    """Return an identifier of the post that this one reposts, or None if it is no repost."""
    if post.repost_of:
        return post.repost_of
    return " ".join(words(post.text)[:12]) if post.reposted_account else None


class People:
    """The authors, wordings and reposts of the last hour, rebuilt by admitting its mentions in order."""

    def __init__(self) -> None:
        self._last_seen_ms: OrderedDict[Hashable, int] = OrderedDict()
        self._reposts: OrderedDict[tuple[str, Person], int] = OrderedDict()
        self._reposters: dict[str, int] = {}

    def admit(self, mention: Mention) -> bool:
        """Record a mention, and return whether it counts. An author who turns negative counts again."""
        self._forget_before(mention.time_ms - WINDOW_MS)
        post = mention.post
        keys: list[Hashable] = [(post.person, mention.label == "negative")]
        if original := original_of(post):
            self._reposters[original] = self._reposters.get(original, 0) + (
                (original, post.person) not in self._reposts
            )
            self._reposts[original, post.person] = mention.time_ms
            self._reposts.move_to_end((original, post.person))
        elif len(wording := words(post.text)) >= _MIN_WORDS_IN_A_COPY:
            keys.append(hash(tuple(wording)))

        is_new = not any(key in self._last_seen_ms for key in keys)
        for key in keys:
            self._last_seen_ms[key] = mention.time_ms
            self._last_seen_ms.move_to_end(key)
        return is_new

    def reposters(self, original: str) -> int:
        """Count the people who reposted `original` in the last hour."""
        return self._reposters.get(original, 0)

    def _forget_before(self, time_ms: int) -> None:
        seen, reposts = self._last_seen_ms, self._reposts
        while seen and (next(iter(seen.values())) <= time_ms or len(seen) > _MAX_ENTRIES):
            seen.popitem(last=False)
        while reposts and (next(iter(reposts.values())) <= time_ms or len(reposts) > _MAX_ENTRIES):
            (original, _), _ = reposts.popitem(last=False)
            self._reposters[original] -= 1
            if not self._reposters[original]:
                del self._reposters[original]

    def __len__(self) -> int:
        return len(self._last_seen_ms) + len(self._reposts) + len(self._reposters)
