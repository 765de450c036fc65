"""Each network's JSON to rows in our own form. Pure: files, live sources and the API all use it."""

from collections.abc import Iterator, Mapping

from goodword.domain.errors import BadRowError
from goodword.sources.bluesky.parser import Jetstream
from goodword.sources.files import reviews
from goodword.sources.files.fields import PostParser
from goodword.sources.mastodon import parser as mastodon
from goodword.sources.parsing import Json, Unpacked
from goodword.sources.x import parser as x

# The keys under which a file or a page keeps its posts, or a single one.
_CONTAINERS = (
    *("data", "posts", "tweets", "tweet", "statuses", "ancestors", "descendants", "reviews", "comments"),
    *("children", "items", "results", "records", "messages", "mentions"),
)
_DEEPEST_CONTAINER = 4


class Unpacker:
    """One for each source, since a repost on Bluesky takes its text from an earlier event."""

    def __init__(self, columns: Mapping[str, str] = {}) -> None:
        self._columns_in = PostParser(None, columns).columns_in
        self.jetstream = Jetstream()

    def __call__(self, value: Json, depth: int = 0) -> Iterator[Unpacked]:
        """At least one item. None is an event that holds no post."""
        try:
            if (rows := self._rows(value)) is not None:
                yield from rows or (None,)
                return
        except (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError) as error:
            yield BadRowError(f"looks like a network's post, but is malformed: {error!r:.100}")
            return
        inner = [value[key] for key in _CONTAINERS if isinstance(value.get(key), list | dict)]
        if not inner or depth >= _DEEPEST_CONTAINER or self._is_a_post(value, inner):
            yield reviews.with_flat_author(value)
            return
        items = [item for each in inner for item in (each if isinstance(each, list) else [each])]
        for item in items:
            yield from self(item, depth + 1) if isinstance(item, dict) else [BadRowError("not a JSON object")]
        if not items:
            yield None

    def _is_a_post(self, value: Json, inner: list[object]) -> bool:
        """A post may list its comments, while a page of posts may have a `message` of its own."""
        fields = self._columns_in(tuple(value)).keys()
        lists_objects = any(isinstance(each, list) and each and isinstance(each[0], dict) for each in inner)
        return "text" in fields and not (
            lists_objects and fields.isdisjoint(("id", "author", "created_at")) and "message" in value
        )

    def _rows(self, value: Json) -> list[Json] | None:
        """None for a value of no known network."""
        if ("time_us" in value and "did" in value) or value.get("$type") == "message":
            return self.jetstream.rows(value)
        for known in (x.rows, mastodon.rows, reviews.rows):
            if (rows := known(value)) is not None:
                return rows
        return None
