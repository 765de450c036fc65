import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodword.domain.alerts import Notice
from goodword.domain.commands import Forget, Handle
from goodword.domain.errors import BadRowError
from goodword.domain.mentions import Removal
from goodword.domain.sources import SourceHealth, Watermark
from streams.codec import (
    MAX_POST_BYTES,
    VERSION,
    Incoming,
    decode,
    encode,
    encode_all,
    encode_by_key,
    nudges,
    rejection,
)
from streams.messages import Posts, Records
from streams.topics import MAX_MESSAGE_BYTES, Layout, Partition, Topic
from tests.support import START_MS, made_up_mention

MENTION = made_up_mention(1)
POSTS = Partition(Topic.POSTS, 0)


def arrived(message):
    return Incoming(message.partition, 5, START_MS, message.value, message.version)


def plain(value):
    return Incoming(
        POSTS, 5, START_MS, json.dumps(value).encode() if isinstance(value, dict) else value, None
    )


@pytest.mark.parametrize(
    ("topic", "body"),
    [
        (Topic.POSTS, Posts([MENTION.post])),
        (Topic.CONVERSATIONS, Posts(copies=[MENTION.post], arrival_ms=1)),
        (
            Topic.MENTIONS,
            Records([MENTION], notices=[Notice(key="n", time_ms=1, change="opened", source="-")]),
        ),
        (Topic.EVENTS, Records(sources=[SourceHealth(key="files", time_ms=1, state="ended", replay=True)])),
        (Topic.EVENTS, Records(removed=[Removal.of(MENTION)])),
        (Topic.TICKS, Watermark(source="feed", until_ms=1, at_ms=2, busy_ms=3, ended=True)),
        (Topic.CONTROL, Handle("alert", muted=True)),
        (Topic.CONTROL, Forget("pat")),
        (Topic.DEAD_LETTERS, rejection(plain(b"\xff"), BadRowError("why"))),
        (Topic.DEAD_LETTERS, rejection(plain(None), BadRowError("why"))),
    ],
)
def test_a_body_survives_its_topic(topic, body):
    assert decode(arrived(encode(Partition(topic, 0), body))) == body


def test_a_nudge_says_nothing_on_any_topic():
    assert {decode(arrived(each)) for each in nudges(Partition(topic, 0) for topic in Topic)} == {None}


def test_a_plain_post_with_no_time_is_dated_by_its_arrival():
    post = decode(plain({"text": "Acme"}))
    assert (post.time_ms, post.dated) == (START_MS, True)


def test_a_plain_post_from_the_future_moves_no_clock():
    post = decode(plain({"text": "Acme", "created_at": "2999-01-01T00:00:00Z"}))
    assert (post.time_ms, post.dated) == (START_MS, False)


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        (plain(None), "empty"),
        (plain(b"[1]"), "not a JSON object"),
        (plain(b'{"a":' * 100_000), "not a JSON object"),
        (plain({"text": "Acme", "created_at": "01/02/2026"}), "ISO 8601"),
        (plain(b" " * (MAX_POST_BYTES + 1)), "larger than"),
        (Incoming(POSTS, 0, 0, b"{}", b"999"), "goodword-version is '999'"),
        (Incoming(POSTS, 0, 0, b"[]", b"1"), "not a message of the posts topic"),
        (Incoming(Partition(Topic.CONTROL, 0), 0, 0, b"{}", None), "goodword-version is missing"),
        (Incoming(POSTS, 0, 0, b'{"posts": [1]}', VERSION), "not a message of the posts topic"),
    ],
)
def test_what_cannot_be_read_says_why(message, reason):
    with pytest.raises(BadRowError, match=reason):
        decode(message)


@given(st.sampled_from(Topic), st.none() | st.binary(), st.sampled_from([None, VERSION, b"1", b"\xff"]))
def test_any_bytes_are_read_or_rejected(topic, value, version):
    message = Incoming(Partition(topic, 3), 9, START_MS, value, version)
    try:
        decode(message)
    except BadRowError as error:
        rejected = decode(arrived(encode(Partition(Topic.DEAD_LETTERS, 0), rejection(message, error))))
        assert (rejected.letter.source, rejected.letter.position) == (f"{topic} topic, partition 3", 9)
        assert msgspec.structs.astuple(rejected.original) == (topic, value, version)


@pytest.mark.parametrize("size", [MAX_POST_BYTES, 20 * MAX_POST_BYTES])
def test_the_dead_letter_of_any_message_fits_its_topic(size):
    assert len(encode(POSTS, rejection(plain(bytes(size)), BadRowError())).value) < MAX_MESSAGE_BYTES


def test_a_large_batch_is_split_in_order():
    posts = [made_up_mention(number, text="\0" * 50_000).post for number in range(20)]
    messages = list(encode_all(POSTS, posts, Posts))
    assert max(len(message.value) for message in messages) < MAX_POST_BYTES
    assert [post for message in messages for post in decode(arrived(message)).posts] == posts


def test_one_brands_posts_spread_over_the_partitions():
    messages = encode_by_key(Layout({Topic.POSTS: 6}), Topic.POSTS, (f"x:{n}" for n in range(600)), str, list)
    assert len({message.partition for message in messages}) == 6
    assert min(len(json.loads(message.value)) for message in messages) > 60
