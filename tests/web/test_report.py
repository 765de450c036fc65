"""The report, in a real browser."""

import pytest
from playwright.sync_api import expect

from goodword.domain.times import DAY_MS, HOUR_MS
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
