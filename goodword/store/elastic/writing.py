"""Bulk writes. A 200 does not mean stored, so each item is checked."""

from collections.abc import Iterable, Iterator

import msgspec

from goodword.domain.errors import UnavailableError
from goodword.domain.mentions import Mention
from goodword.domain.records import Record
from goodword.store.base import ERASED
from goodword.store.elastic import documents
from goodword.store.elastic.connection import Connection, Json, fault

_MAX_BYTES_A_REQUEST = 4 * 2**20
# The same or a later version is there, or the whole index is gone.
_ALREADY_DONE = {("index", 409), ("delete", 409), ("delete", 404)}


def _line(action: str, **details: object) -> bytes:
    return msgspec.json.encode({action: details}) + b"\n"


def put_action(record: Record) -> bytes:
    id_ = documents.document_id(record.key)
    if isinstance(record, Mention):
        action = _line("index", _id=id_, version=record.revision, version_type="external")
    else:
        action = _line("index", _id=id_)
    return action + documents.encode(record) + b"\n"


def delete_action(record: Record) -> bytes:
    return _line("delete", _id=documents.document_id(record.key))


def bury_action(key: str) -> bytes:
    action = _line("index", _id=documents.document_id(key), version=ERASED, version_type="external")
    return action + documents.tombstone(key) + b"\n"


def set_aside_action(mention: Mention) -> bytes:
    id_ = documents.document_id(mention.key)
    return _line("delete", _id=id_, version=mention.revision, version_type="external_gte")


def expire_action(hit: Json) -> bytes:
    """Spares a document that has changed since it was found: it may be a tombstone by now."""
    return _line("delete", _id=hit["_id"], if_seq_no=hit["_seq_no"], if_primary_term=hit["_primary_term"])


def send(connection: Connection, index: str, actions: Iterable[bytes]) -> None:
    """Return once every action is durable. Their order is not kept."""
    for batch in _batches(actions):
        _send_batch(connection, index, batch)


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


def _send_batch(connection: Connection, index: str, pending: list[bytes]) -> None:
    def attempt() -> None:
        answer = connection.client.bulk(
            index=index,
            operations=b"".join(pending),  # type: ignore[arg-type]
            filter_path="items.*.status,items.*.error",
        )
        outcomes = (verb_and_outcome for item in answer["items"] for verb_and_outcome in item.items())
        failures = [
            (action, fault(outcome["status"], outcome["error"]))
            for action, (verb, outcome) in zip(pending, outcomes, strict=True)
            if "error" in outcome and (verb, outcome["status"]) not in _ALREADY_DONE
        ]
        pending[:] = [action for action, _ in failures]
        if errors := [error for _, error in failures]:
            raise next((error for error in errors if not isinstance(error, UnavailableError)), errors[0])

    connection.call(attempt)
