"""Tests of each network's client against a local server, faults included."""

import time
import tomllib
from collections import Counter

import pytest

from goodword.config import checked_config
from goodword.config.brands import Brand
from goodword.domain.clock import now_ms
from goodword.domain.times import iso
from goodword.sources.feed import Feed
from goodword.sources.files.reader import ReadOptions
from goodword.sources.supervisor import Supervisor
from goodword.sources.x.rules import rules_for
from goodword.watchlist.watchlist import Watchlist
from tests.sources import stand_ins as s
from tests.sources.stand_ins import HANG_UP, jetstream_event, jetstream_post, mastodon_event, status, x_line

BRANDS = '[brands.Acme]\nterms = ["@acme", "@acme.example", "@care@127.0.0.1"]\n'
ACCOUNTS = '[brands.Acme]\naccounts = ["bluesky:acme.example", "Mastodon:@care@127.0.0.1"]\n'
either_way = pytest.mark.parametrize("brands", [BRANDS, ACCOUNTS], ids=["terms", "accounts"])


class Run:
    """A source with no real waits between its attempts."""

    def __init__(self, name, settings, cursor=None, brands=BRANDS):
        config = checked_config(tomllib.loads(brands + settings))
        (source,) = Feed([name], ReadOptions(), config).networks
        self.name, self.cursor, self.skipped = source.name, cursor, Counter()
        self.posts, self.letters, self.failures, self.waits = [], [], [], []
        self._batches = Supervisor(source, Watchlist(config.brands), cursor, self.waits.append).batches()

    def until(self, condition):
        for batch in self._batches:
            self.posts += batch.posts
            self.letters += batch.dead_letters
            self.skipped += batch.skipped
            self.failures += filter(None, [batch.trouble])
            self.cursor = (batch.mark and batch.mark.cursor) or self.cursor
            if condition(self):
                break
        return self

    def until_it_has(self, text):
        return self.until(lambda run: text in [post.text for post in run.posts] or len(run.failures) > 9)


@pytest.mark.parametrize("path", ["/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"])
def test_bluesky_keeps_what_concerns_a_brand_and_resumes_after_each_fault(path):
    v2 = "xrpc" in path
    repost = {"subject": {"uri": "at://did:plc:pat/app.bsky.feed.post/2"}}
    with s.Bluesky() as server:
        server.scripts = [
            [
                jetstream_post("1", "Nice weather", v2),
                "{oops",
                jetstream_post("2", "Acme is late", v2),
                HANG_UP,
            ],
            [
                jetstream_event("3", record=repost, did="did:plc:sam", collection="repost", v2=v2),
                jetstream_event("4", record=repost, collection="like", v2=v2),
                {"$type": "error", "error": "ConsumerTooSlow"},
            ],
            [jetstream_event("2", "delete", v2=v2)],
            [jetstream_post("5", "Acme at last", v2)],
        ]
        run = Run("bluesky", server.settings(path, silence_s=0.5)).until_it_has("Acme at last")
    assert [(post.id[-1], post.text, post.deleted) for post in run.posts] == [
        ("2", "Acme is late", None),
        ("3", "Acme is late", None),
        ("2", "", "post"),
        ("5", "Acme at last", None),
    ]
    assert (run.posts[0].author_name, run.posts[0].followers) == ("@pat.example", 80)
    assert (run.skipped, len(run.letters)) == ({"no brand": 1, "not a post": 1}, 1)
    assert ["ConsumerTooSlow" in run.failures[1], "silent" in run.failures[2]] == [True, True]
    assert run.waits == sorted(run.waits)
    resumed_ms = int(server.connections[1].rpartition("cursor=")[2]) // 1000
    assert "cursor" not in server.connections[0]
    assert run.posts[0].time_ms - 11_000 < resumed_ms < run.posts[0].time_ms


@either_way
def test_bluesky_gathers_the_brands_own_posts_and_the_replies_to_them(brands):
    with s.Bluesky() as server:
        reply = {"parent": {"uri": server.OWN_POST}}
        server.scripts = [
            [
                jetstream_post("1", "New colours", did="did:plc:acme"),
                jetstream_post("2", "Not true", reply=reply),
                jetstream_post("3", "So true", reply=reply),
            ]
        ]
        run = Run("bluesky", server.settings(), brands=brands).until_it_has("So true")
    assert [(post.text, post.author, post.reply_to_author) for post in run.posts] == [
        ("New colours", "acme.example", None),
        ("Our kettle is fast", "acme.example", None),
        ("Not true", "did:plc:pat", "acme.example"),
        ("So true", "did:plc:pat", "acme.example"),
    ]


def test_a_broken_frame_that_comes_again_is_the_same_dead_letter():
    with s.Bluesky() as server:
        server.scripts = [["{oops", HANG_UP], ["{oops", jetstream_post("1", "Acme is late")]]
        first, second = Run("bluesky", server.settings()).until_it_has("Acme is late").letters
    assert first.key == second.key


def test_bluesky_goes_on_without_its_api():
    with s.Bluesky() as server:
        server.faults, server.scripts = [(503, {}, "")], [[jetstream_post("1", "Acme is late")]]
        (post,) = Run("bluesky", server.settings()).until_it_has("Acme is late").posts
    assert (post.author_name, len(server.requests)) == (None, 1)


def test_mastodon_fills_a_gap_from_the_timelines():
    with s.Mastodon() as server:
        server.timelines = {
            "public": [status(n, f"Acme {n}") for n in range(5, 95)],
            "acme": [status(96, "#acme")],
        }
        server.faults = [(429, {"X-RateLimit-Reset": iso(now_ms() + 1500)}, "")]
        edit = status(9, "Nothing", edited_at=iso(now_ms()))
        server.scripts = [
            [mastodon_event(status(100, "Acme live")), mastodon_event(edit, "status.update"), HANG_UP],
            [
                mastodon_event("100", "delete"),
                {"stream": ["public"], "event": "filters_changed"},
                mastodon_event(status(101, "Acme ends")),
            ],
        ]
        run = Run("mastodon", server.settings(), cursor="9").until_it_has("Acme ends")
    assert {"type": "subscribe", "stream": "hashtag", "tag": "acme"} in server.received
    assert {int(post.id) for post in run.posts if not post.version} == {*range(10, 95), 96, 100, 101}
    assert [(post.id, post.deleted) for post in run.posts if post.version or post.deleted] == [
        ("9", None),
        ("100", "post"),
    ]
    assert ("rate limit" in run.failures[0], run.waits[0] > 0.4, run.cursor) == (True, True, "101")


def test_mastodon_has_a_cursor_before_its_first_status():
    with s.Mastodon() as server:
        started_ms = now_ms()
        assert (
            int(Run("mastodon", server.settings()).until(lambda run: run.cursor).cursor) >> 16 >= started_ms
        )
        server.timelines["public"] = [status(7, "Acme of old")]
        first = Run("mastodon", server.settings()).until(lambda run: run.cursor)
        server.timelines["public"].append(status(8, "Acme meanwhile"))
        second = Run("mastodon", server.settings(), first.cursor).until_it_has("Acme meanwhile")
    assert [post.id for post in first.posts + second.posts] == ["8"]


@either_way
def test_mastodon_knows_a_brands_account_on_its_own_server_and_fetches_the_parent(brands):
    mentions = [{"id": "care", "acct": "care"}]
    with s.Mastodon() as server:
        server.statuses = {"1": status(1, "We are back", author="care")}
        reply = status(2, "@care no", in_reply_to_id="1", in_reply_to_account_id="care", mentions=mentions)
        server.scripts = [[mastodon_event(reply), mastodon_event(status(3, "@care hi", mentions=mentions))]]
        run = Run("mastodon", server.settings(), brands=brands).until_it_has("@care hi")
    assert [post.author for post in run.posts] == ["care@127.0.0.1", "pat", "pat"]


@pytest.mark.parametrize(("name", "service"), [("mastodon", s.Mastodon), ("x", s.X)])
def test_a_wrong_token_is_named_but_never_shown_and_is_not_tried_again_soon(
    name, service, monkeypatch, caplog
):
    monkeypatch.setenv(f"GOODWORD_{name.upper()}_TOKEN", "a-wrong-one")
    with service() as server:
        run = Run(name, server.settings()).until(lambda run: run.waits)
    assert ("check the token" in run.failures[0], run.waits[0] >= 300) == (True, True)
    assert "a-wrong-one" not in caplog.text


def test_x_syncs_its_rules_and_survives_each_fault():
    others = {"id": "a", "value": "cats", "tag": "someone else"}
    parent = {"tweets": [{"id": "5", "text": "Our kettle is fast", "author_id": "1"}]}
    with s.X() as server:
        server.rules = [others, {"id": "b", "value": "globex", "tag": "goodword"}]
        server.faults = [(429, {"x-rate-limit-reset": str(int(time.time()) + 900)}, "")]
        server.scripts = [
            ["", x_line(1, "Acme\u2028is late"), {"errors": [{"title": "operational-disconnect"}]}],
            ['{"data": {"cut'],
            [x_line(6, "No", parent, referenced_tweets=[{"type": "replied_to", "id": "5"}])],
        ]
        run = Run("x", server.settings(silence_s=0.5)).until_it_has("No")
    assert [rule["value"] for rule in server.rules] == ["cats", '"Acme" OR @acme OR from:acme OR to:acme']
    assert [post.text for post in run.posts] == ["Acme\u2028is late", "Our kettle is fast", "No"]
    assert (890 < run.waits[0] <= 900, len(run.letters)) == (True, 1)
    assert run.failures[1:] == ["X ended the stream", "the server has gone silent"]


def test_x_stops_at_its_cap_across_restarts_until_the_next_month():
    with s.X() as server:
        server.scripts = [[x_line(n, f"Acme {n}") for n in range(10)], [x_line(10, "Acme again")]]
        run = Run("x", server.settings(dollars=0.1)).until(lambda run: len(run.failures) == 2)
        assert (len(run.posts), "$0.10" in run.failures[1]) == (4, True)
        assert (
            "$0.10"
            in Run("x", server.settings(dollars=0.1), run.cursor).until(lambda run: run.failures).failures[0]
        )
        assert len(server.connections) == 1
        last_month = run.cursor.replace(time.strftime("%Y", time.gmtime()), "2020")
        assert Run("x", server.settings(dollars=0.1), last_month).until_it_has("Acme again").posts


def test_x_follows_the_accounts_that_a_brand_lists_there():
    brand = Brand(accounts=("twitter:AcmeCare", "reddit:acme_hq"))
    assert list(rules_for({"Acme": brand})) == ['"Acme" OR @acmecare OR from:acmecare OR to:acmecare']


def test_no_term_can_be_an_operator_and_long_rules_are_split():
    assert list(rules_for({'A" OR b\\': Brand()})) == ['"A OR b" OR #AORb']
    rules = list(rules_for({"Acme": Brand(products=tuple(f"product{n}" for n in range(200)))}))
    assert (max(map(len, rules)) <= 1024, " OR ".join(rules).count("product")) == (True, 200)


def test_a_feeds_backlog_keeps_its_dates_and_later_entries_are_dated_on_arrival():
    old = "<guid>1</guid><title>Acme &amp; co</title><pubDate>Tue, 01 Sep 2020 12:00:00 GMT</pubDate>"
    with s.Rss() as server:
        server.items = [
            old + "<description>&lt;p&gt;Lids&lt;script&gt;x&lt;/script&gt;&lt;/p&gt;</description>",
            "<title>Acme, undated</title>",
        ]
        server.faults = [(200, {}, "<html>Please log in</html>"), (301, {"Location": "/moved"}, "")]
        run = Run(f"rss:{server.url}/feed?key=secret", "[rss]\npoll_seconds = 0.05").until(
            lambda run: len(server.requests) > 4
        )
        first, undated = run.posts
        assert (first.text, iso(first.time_ms), undated.dated) == (
            "Acme & co\nLids",
            "2020-09-01T12:00:00Z",
            False,
        )
        assert (run.failures, "secret" in run.name) == (["the answer is not an RSS or Atom feed"], False)
        assert (server.requests[-1].path, server.requests[-1].headers["If-None-Match"]) == ("/moved", '"2"')

        started_ms = now_ms()
        server.items.append(
            f"<guid>3</guid><title>Acme news</title><pubDate>{iso(started_ms - 600_000)}</pubDate>"
        )
        fresh = run.until_it_has("Acme news").posts[-1]
        assert (fresh.time_ms >= started_ms, fresh.dated, run.posts[2].key) == (True, True, first.key)
        server.faults.append((410, {}, ""))
        assert "gone" in run.until(lambda run: False).failures[-1]
