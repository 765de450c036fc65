"""The emotions, sources and entities of a table, the most discussed first. Pure."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from goodword.analytics.formulas.sheets import TOPIC_KINDS, TopicKind
from goodword.analytics.formulas.table import SIGN_OF_LABEL, Array, Table, numbered


class Subject(NamedTuple):
    name: str
    # Its kind or, for an entity, its type.
    type: str
    posts: int
    # The mean sign of their sentiments.
    tone: float


def leading_uses(table: Table, kind: TopicKind, limit: int | None) -> Array:
    """The places of the uses of a kind's commonest topics, and of any that tie with the last."""
    places = np.flatnonzero(table.entries["kind"][table.use_entries] == TOPIC_KINDS.index(kind))
    entries = table.use_entries[places]
    used = np.flatnonzero(uses := np.bincount(entries, minlength=len(table.entries)))
    topics, count = numbered(table.entries["topic"][used])
    posts = np.bincount(topics, uses[used], count)
    leading = np.zeros(len(table.entries), bool)
    leading[used] = posts[topics] >= (np.sort(posts)[-limit] if limit and count > limit else 0)
    return places[leading[entries]]


def top_subjects(table: Table, kind: TopicKind, limit: int) -> list[Subject]:
    places = leading_uses(table, kind, limit)
    entries = table.use_entries[places]
    posts = np.bincount(entries)
    signs = np.bincount(entries, SIGN_OF_LABEL[table.rows["label"][table.use_rows[places]]])
    spellings: dict[int, Counter[tuple[str, str]]] = defaultdict(Counter)
    nets: dict[int, float] = defaultdict(float)
    for entry in sorted(np.flatnonzero(posts).tolist(), key=table.words_of):
        topic, (type_, name) = int(table.entries["topic"][entry]), table.words_of(entry)
        spellings[topic][name, type_] = int(posts[entry])
        nets[topic] += float(signs[entry])
    subjects = (
        Subject(*own.most_common(1)[0][0], own.total(), round(nets[topic] / own.total(), 2))
        for topic, own in spellings.items()
    )
    return sorted(subjects, key=lambda each: (-each.posts, each.name))[:limit]
