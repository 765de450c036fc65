"""Bulk writes. A 200 does not mean stored, so each item is checked."""

from collections.abc import Iterable, Iterator

import msgspec

from goodword.domain.errors import UnavailableError
from goodword.domain.mentions import Mention, Tombstone
from goodword.domain.records import Json, Record
from goodword.store.elastic import documents
from goodword.store.elastic.connection import Connection, fault

_MAX_BYTES_A_REQUEST = 4 * 2**20


def _line(action: str, **details: object) -> bytes:
    return msgspec.json.encode({action: details}) + b"\n"


def put_action(record: Record, **condition: object) -> bytes:
    if not condition and isinstance(record, Mention | Tombstone):
        condition = {"version": getattr(record, "revision", documents.ERASED), "version_type": "external"}
    verb = str(condition.pop("verb", "index"))
    return _line(verb, _id=documents.document_id(record.key), **condition) + documents.encode(record) + b"\n"


def _unchanged(found: Json) -> Json:
    return {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}


def replace_action(record: Record, found: Json | None) -> bytes:
    """A put that is refused unless the document is still as it was found, or still absent."""
    if isinstance(record, Mention):
        return put_action(record)
    return put_action(record, **_unchanged(found) if found else {"verb": "create"})


def delete_action(record: Record) -> bytes:
    return _line("delete", _id=documents.document_id(record.key))


def expire_action(hit: Json) -> bytes:
    """A deletion that spares a document that has changed since it was found: it may be a tombstone by now."""
    return _line("delete", _id=hit["_id"], **_unchanged(hit))


def send(connection: Connection, index: str, actions: Iterable[bytes]) -> set[bytes]:
    """Send actions in any order. Once all are durable, return those that were refused for a conflict."""
    return {action for batch in _batches(actions) for action in _send_batch(connection, index, batch)}


def _batches(actions: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for action in actions:
        batch.append(action)
        size += len(action)
        if size >= _MAX_BYTES_A_REQUEST:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _send_batch(connection: Connection, index: str, pending: list[bytes]) -> list[bytes]:
    conflicts = []

    def attempt() -> None:
        answer = connection.client.bulk(
            index=index,
            operations=b"".join(pending),  # type: ignore[arg-type]
            filter_path="items.*.status,items.*.error",
        )
        failures = []
        for action, item in zip(pending, answer["items"], strict=True):
            ((verb, outcome),) = item.items()
            if outcome["status"] == 409:
                conflicts.append(action)
            elif "error" in outcome and (verb, outcome["status"]) != ("delete", 404):
                failures.append((action, fault(outcome["status"], outcome["error"])))
        pending[:] = [action for action, _ in failures]
        if errors := [error for _, error in failures]:
            raise next((error for error in errors if not isinstance(error, UnavailableError)), errors[0])

    connection.call(attempt)
    return conflicts
