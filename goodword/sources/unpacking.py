"""The unpacking of JSON into rows in our own form, for files, live sources and the API."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec

from goodword.domain.errors import BadRowError
from goodword.sources.parsing import Json, Parser, RawRow, Unpacked, decode_json_row

# The keys under which a file or a page keeps its posts, or a single one.
_CONTAINERS = (
    *("data", "posts", "tweets", "tweet", "statuses", "ancestors", "descendants", "reviews", "comments"),
    *("children", "items", "results", "records", "messages", "mentions"),
)
_MAX_CONTAINER_DEPTH = 4
_HANDLE_KEYS = ("username", "screen_name", "handle", "acct", "login", "name", "id")


def _with_flat_author(row: Json) -> Json:
    for key in ("author", "user"):
        if isinstance(person := row.get(key), dict):
            handle = next((person[name] for name in _HANDLE_KEYS if person.get(name)), None)
            details = {
                "author_name": person.get("display_name") or person.get("name"),
                "followers_count": person.get("followers_count"),
            }
            return details | row | {key: None, "author": handle}
    return row


class Unpacker:
    """Turns one source's JSON into rows, by the first parser that knows it, or else by its keys."""

    def __init__(
        self, parsers: Sequence[Parser], columns_in: Callable[[tuple[str, ...]], Mapping[str, str]]
    ) -> None:
        self._parsers, self._columns_in = parsers, columns_in

    def rows(self, number: int, text: str) -> Iterator[RawRow]:
        """Yield at least one row for a JSON text. An event that holds no post gives None."""
        try:
            rows = list(self._unpack(decode_json_row(text)))
        except BadRowError as error:
            rows = [error]
        for row in rows:
            # One post of a page is not the whole page.
            is_part = len(rows) > 1 and isinstance(row, dict)
            yield number, msgspec.json.encode(row).decode() if is_part else text, row

    def forget(self, post_id: str) -> None:
        for parser in self._parsers:
            parser.forget(post_id)

    def _unpack(self, value: Json, depth: int = 0) -> Iterator[Unpacked]:
        try:
            for parser in self._parsers:
                if (rows := parser.rows(value)) is not None:
                    yield from rows or (None,)
                    return
        except (KeyError, TypeError, AttributeError, ValueError, IndexError, OverflowError) as error:
            yield BadRowError(f"looks like a network's post, but is malformed: {error!r:.100}")
            return
        inner = [value[key] for key in _CONTAINERS if isinstance(value.get(key), list | dict)]
        if not inner or depth >= _MAX_CONTAINER_DEPTH or self._is_a_post(value, inner):
            yield _with_flat_author(value)
            return
        items = [item for each in inner for item in (each if isinstance(each, list) else [each])]
        for item in items:
            if isinstance(item, dict):
                yield from self._unpack(item, depth + 1)
            else:
                yield BadRowError("not a JSON object")
        if not items:
            yield None

    def _is_a_post(self, value: Json, inner: list[object]) -> bool:
        """Tell a post, which may list its comments, from a page, which may have a `message` of its own."""
        fields = self._columns_in(tuple(value)).keys()
        lists_objects = any(isinstance(each, list) and each and isinstance(each[0], dict) for each in inner)
        return "text" in fields and not (
            lists_objects and fields.isdisjoint(("id", "author", "created_at")) and "message" in value
        )
