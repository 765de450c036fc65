"""The report, in a real browser."""

import re
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from goodword.domain.times import DAY_MS, FIRST_MS, HOUR_MS, to_ms
from goodword.exports.report.page import report_page
from tests.analytics.helpers import selected
from tests.store.samples import START_MS, alert, judging, mention
from tests.support import goodword

MARKUP = '<img src=x onerror="document.title=1">'


def test_the_report_stands_alone_and_keeps_text_as_text(store, page, tmp_path):
    angry = [
        judging(n, "rude staff", after_ms=n * DAY_MS // 2, text=f"{MARKUP} {n}", author=MARKUP + "ab"[n % 2])
        for n in range(10)
    ]
    store.write([*angry, mention("rival", 4 * DAY_MS, brand="Globex"), alert("spike")])
    goodword("report", "--brand=Acme", "--days=3", "--data", tmp_path / "data", "--out=report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "report.html").as_uri())

    expect(page.locator(".lead")).to_contain_text("What moved it most: “rude staff”")
    expect(page.locator("blockquote")).to_contain_text(MARKUP)
    for text in ("Globex", "negative spike", "0% in 6 posts"):
        expect(page.locator("body")).to_contain_text(text)
    assert (page.locator("img").count(), page.locator("rect.negative").count()) == (0, 6)
    assert requests == [address]


@pytest.mark.parametrize("span_ms", [HOUR_MS, 3 * DAY_MS, 20_000 * DAY_MS])
@pytest.mark.parametrize("label", ["positive", None])
def test_any_period_can_be_drawn(store, span_ms, label):
    store.write([mention(1, label=label)])
    assert "<polyline" in report_page(selected(store, "Acme", since_ms=START_MS + HOUR_MS - span_ms))


@pytest.mark.parametrize("until_ms", [START_MS + 1, to_ms(datetime.max.replace(tzinfo=UTC))])
def test_the_widest_periods_can_be_drawn(store, until_ms):
    store.write([mention(1)])
    assert ">1 post<" in report_page(selected(store, "Acme", since_ms=FIRST_MS, until_ms=until_ms))


def test_the_line_starts_at_the_score_before_the_period_and_dates_stand_at_their_midnights(store):
    store.write([mention(1, -DAY_MS), mention(2, DAY_MS, label="negative")])
    since_ms = START_MS + 12 * HOUR_MS
    text = report_page(selected(store, "Acme", since_ms=since_ms, until_ms=since_ms + 4 * DAY_MS))
    assert '<polyline class="line" points="0.0,' in text
    ticks = re.findall(r'class="tick" x1="([\d.]+)".*?>([^<]+)</text>', text)
    assert ticks[:2] == [("90.0", "5 Sep 2026"), ("270.0", "6 Sep 2026")]


@pytest.mark.parametrize(("network", "markup"), [("x", "&lt;b &amp; c"), ("reddit", "&amp;lt;b &amp;amp; c")])
def test_a_quote_from_x_has_what_its_author_typed(store, network, markup):
    posts = (judging(n, "rude staff", text="&lt;b &amp; c") for n in (1, 2))
    store.write([replace(each, post=replace(each.post, network=network)) for each in posts])
    assert f">{markup}<" in report_page(selected(store, "Acme", since_ms=START_MS))
