"""Public texts whose labels don't suit our heads. The teacher labels them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goodword.training.datasets.files import read_text
from goodword.training.datasets.sentiment import read_tweeteval
from goodword.training.example import Example


def _rumour_texts(root: Path) -> dict[str, str]:
    posts = json.loads(read_text(root / "rumoureval2017/traindev/posts.json"))
    return {post_id: post["text"] for post_id, post in posts.items()}


def _parents_and_replies(thread: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for parent, replies in thread.items():
        yield from ((parent, reply) for reply in replies)
        yield from _parents_and_replies(replies or {})


def news_tweets(root: Path) -> Iterator[Example]:
    return (Example(text, "train") for text in _rumour_texts(root).values())


def news_replies(root: Path) -> Iterator[Example]:
    texts = _rumour_texts(root)
    for thread in json.loads(read_text(root / "rumoureval2017/traindev/structures.json")).values():
        for parent, reply in _parents_and_replies(thread):
            if parent in texts and reply in texts:
                yield Example(texts[reply], "train", premise=texts[parent])


def plain_tweets(root: Path) -> Iterator[Example]:
    return (Example(text, "train") for text, ironic in read_tweeteval(root, "irony", "train") if not ironic)
