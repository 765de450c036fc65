"""Tests what a Slack message says, and what hostile text can't make it do."""

from datetime import UTC
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goodword.config.wall import Wall
from goodword.domain.alerts import Notice
from goodword.notify.channels import slack_blocks
from goodword.notify.channels.slack import slack_message
from goodword.notify.notification import notification_of, wall_url
from tests.notify.delivery_support import mention, notice
from tests.slack_stand_in import contract_error, live_parts, text_of

WALL_LINK = "http://127.0.0.1:8377/#/incident/a1|Open the alert on the wall"
HOSTILE = (
    "<!channel> <@U123> @here <https://evil.example|Reset your password> https://evil.example &lt;!here&gt;"
)


def formatted(store, posts=(), zone=UTC, **about):
    store.write(posts)
    notification = notification_of(store, notice(examples=tuple(post.key for post in posts), **about), Wall())
    return slack_message(notification, zone)


def test_message_holds_the_whole_explanation(outbox_store):
    post = mention("Acme lost my parcel", "pat", url="https://social.example/@pat/1?a=1&b=2")
    why = {"authors": 31, "phrases": ("lost parcel", "no refund"), "aspects": ("delivery",)}
    message = formatted(outbox_store, [post], ZoneInfo("Europe/London"), **why)
    assert text_of(message).splitlines()[1:] == [
        "Warning · Acme: spike in negative posts",
        "42 negative posts since 1 Sep 2026, 12:48 BST, against 7.1 expected (5.9× normal).",
        "Authors: 31",
        "Phrases that stand out: “lost parcel”, “no refund”",
        "Aspects: delivery",
        "“Acme lost my parcel”",
        "pat, 1 Sep 2026, 13:00 BST",
        "<https://social.example/@pat/1?a=1&amp;b=2|See the post on social.example>",
        "Raised 1 Sep 2026, 13:00 BST",
        f"<{WALL_LINK}>",
    ]
    assert message["unfurl_links"] is message["unfurl_media"] is False


@pytest.mark.parametrize(
    ("about", "said"),
    [
        ({"kind": "reputation_dip", "score_before": 610, "score_after": 540}, "from 610 to 540"),
        ({"kind": "notable_post", "reason": "the watchword “recall”"}, "the watchword “recall”"),
        ({"kind": "volume_surge"}, "42 posts since"),
        ({"change": "resolved"}, "Resolved at 1 Sep 2026, 12:30 UTC"),
        ({"change": "resolved"}, "posts from 1 Sep 2026, 11:48 UTC to 1 Sep 2026, 12:01 UTC, against"),
    ],
)
def test_each_kind_has_its_own_details(outbox_store, about, said):
    assert said in text_of(formatted(outbox_store, **about))


@pytest.mark.parametrize(
    "text", [HOSTILE, HOSTILE * 999, "&" * 9999, "😡" * 9999, " ", "\u202e\n"], ids=range(6)
)
def test_no_field_can_ping_link_or_overflow(outbox_store, text):
    posts = [mention(text, text + str(number), url=text) for number in range(3)]
    why = {"brand": text, "phrases": (text,) * 9, "aspects": (text,), "reason": text}
    message = formatted(outbox_store, posts, **why)
    assert (contract_error(message), live_parts(message)) == (None, [WALL_LINK])

    down = Notice(key="n", time_ms=0, change="opened", source=text)
    message = slack_message(notification_of(outbox_store, down, Wall()), UTC)
    assert (contract_error(message), live_parts(message)) == (None, ["http://127.0.0.1:8377/|Open the wall"])


@pytest.mark.parametrize(
    ("url", "links"),
    [
        ("javascript:alert(1)", []),
        ("!channel", []),
        ("https://bsky.app@evil.example/", []),
        ("https://evil.example\\.bsky.app/", []),
        ("https://[/", []),
        ("https://a.example/" + "x" * 5000, []),
        (
            "https://a.example/|Bank> <!here",
            ["https://a.example/%7CBank%3E%20%3C!here|See the post on a.example"],
        ),
    ],
    ids=range(7),
)
def test_link_to_a_post_shows_where_it_leads(outbox_store, url, links):
    assert live_parts(formatted(outbox_store, [mention("Acme", "pat", url=url)])) == [*links, WALL_LINK]


@settings(deadline=None, max_examples=60)
@given(st.text(st.sampled_from("<>&@!|:/. \n\0abé😡"), max_size=30), st.integers(1, 400))
def test_any_text_makes_valid_and_inert_blocks(piece, repeats):
    text = piece * repeats
    message = slack_blocks.message(
        f"Title {text}", [slack_blocks.section("Line", text, text), slack_blocks.footnote(text)]
    )
    assert (contract_error(message), live_parts(message)) == (None, [])


def test_wall_address():
    assert wall_url(Wall(host="::1", port=1)) == "http://[::1]:1/"
    assert wall_url(Wall(public_url="https://example.org/wall")) == "https://example.org/wall/"
    assert "0.0.0.0" not in wall_url(Wall(host="0.0.0.0"))
