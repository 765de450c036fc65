"""Each figure on the page opens exactly the posts that it counts. The posts are made up."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from goodword.domain.clock import now_ms
from goodword.domain.mentions import Opinion
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, iso
from tests.support import START_MS, made_up_mention
from tests.web.helpers import store_and_publish
from tests.web.page.scene import expect_found, panel, saying, serving, show, stat

pytestmark = pytest.mark.xdist_group("page")

REPLAY = SourceHealth(key="files", time_ms=START_MS, state="reading", replay=True)
LIVE = SourceHealth(key="mastodon", time_ms=START_MS, state="reading", replay=False)


@pytest.fixture
def wall(store):
    with serving(store) as wall:
        yield wall


def expect_to_open(page, link, posts):
    link.click()
    expect_found(page, posts)
    page.go_back()


def expect_step(page, chart, key, rows, posts):
    """The tooltip of the step that a key goes to has these rows, and the step opens that many posts."""
    chart.focus()
    page.keyboard.press(key)
    expect(page.locator(".tip")).to_have_text(re.compile(rows))
    page.keyboard.press("Enter")
    expect_found(page, posts)
    page.go_back()


def test_a_period_and_the_steps_at_its_ends_hold_only_what_is_in_it(store, wall, page):
    posts = (saying(n, "rude staff", START_MS + 10 * n * MINUTE_MS) for n in range(6 * 24 * 4))
    store.write([*posts, REPLAY])
    # From 00:00 until 00:10 three days later in the browser's zone, where steps start at half past.
    since_ms = START_MS + 18 * HOUR_MS + 30 * MINUTE_MS
    period = f"since={iso(since_ms)}&until={iso(since_ms + 3 * DAY_MS + 10 * MINUTE_MS)}"
    show(page, f"{wall.url}/#/brand/Acme?{period}")
    expect(stat(page, "Posts")).to_have_text("433")
    expect_to_open(page, stat(page, "Posts"), 433)
    for name in ("Volume", "Image score"):
        chart = page.get_by_role("group", name=name)
        expect_step(page, chart, "Home", r"0:00 – 0?0:30.*Posts3(?!\d)", 3)
        expect_step(page, chart, "End", r"23:30 – 0?0:10.*Posts4(?!\d)", 4)


def test_a_category_and_a_term_of_one_name_each_open_their_own_posts(store, wall, page):
    def about(number, aspect, category):
        return replace(made_up_mention(number), opinions=(Opinion(aspect, "awful", category, "negative"),))

    store.write(
        [*(about(n, "upgrade", "price") for n in range(5)), *(about(n, "price", "other") for n in (5, 6))]
    )
    show(page, f"{wall.url}/#/brand/Acme")
    aspects = panel(page, "Aspects against competitors")
    expect_to_open(page, aspects.get_by_role("link", name="0% 5", exact=True), 5)
    expect_to_open(page, aspects.get_by_role("link", name="price 0%"), 2)
    expect_to_open(page, panel(page, "Around the brand").get_by_role("link", name="price"), 2)


def test_a_label_and_a_mover_open_the_posts_of_their_own_polarity_and_period(store, wall, page):
    def cheap(number, label, time_ms):
        opinion = Opinion("seats", "cheap", "product", label)
        return replace(made_up_mention(number, label, time_ms), opinions=(opinion,))

    last_day_ms = START_MS + 3 * DAY_MS
    store.write([saying(100 + n, "friendly staff") for n in range(20)])
    store.write([cheap(n, "negative", START_MS if n < 4 else last_day_ms) for n in range(16)])
    store.write([cheap(50 + n, "positive", last_day_ms) for n in range(3)])
    show(page, f"{wall.url}/#/brand/Acme?days=all")
    for title, posts in (("Praised for", 3), ("Criticised for", 16), ("What moved the score", 12)):
        expect_to_open(page, panel(page, title).get_by_role("link", name="cheap seats"), posts)

    panel(page, "Praised for").get_by_role("link", name="cheap seats").click()
    page.get_by_role("link", name="Says cheap seats").click()
    expect_found(page, 39)
    expect(page).not_to_have_url(re.compile("polarity"))


@pytest.mark.parametrize("title", ["Detractors", "Around the brand"])
def test_an_author_keeps_the_period_that_they_were_opened_from(store, wall, page, title):
    angry = (saying(n, "rude staff", START_MS + (20 + n) * DAY_MS, author="made_up_pat") for n in range(3))
    store.write([saying("old", "friendly staff", author="made_up_pat"), *angry])
    show(page, f"{wall.url}/#/brand/Acme")
    score = panel(page, "Detractors").locator(".badge").inner_text()
    panel(page, title).get_by_role("link", name="made_up_pat").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Detractor")
    expect(stat(page, "Advocate score")).to_have_text(score)
    expect(page.locator(".conversation")).to_have_count(3)
    expect_to_open(page, stat(page, "Posts"), 3)

    page.get_by_role("link", name="All", exact=True).click()
    expect(page.locator(".conversation")).to_have_count(4)
    expect(stat(page, "Advocate score")).not_to_have_text(score)
    expect_to_open(page, stat(page, "Posts"), 4)

    # From a period in which they wrote nothing, there is still a way to the rest.
    page.goto(f"{wall.url}/#/author/Acme/made_up_pat?source=mastodon&until={iso(START_MS)}")
    expect(page.locator("main")).to_contain_text("No post by that author")
    page.get_by_role("link", name="All", exact=True).click()
    expect(page.locator(".conversation")).to_have_count(4)


def test_two_people_of_one_name_stay_apart(store, wall, page):
    written = {"bluesky": 3, "reddit": 5}
    store.write(
        [
            saying(
                f"{network} {n}", "rude staff", START_MS + n * DAY_MS, author="made_up_pat", network=network
            )
            for network, posts in written.items()
            for n in range(posts)
        ]
    )
    for network, posts in written.items():
        name = f"made_up_pat ({network.title()})"
        show(page, f"{wall.url}/#/brand/Acme")
        row = panel(page, "Detractors").locator("li", has_text=name)
        expect_to_open(page, row.get_by_role("link", name=f"{posts} posts"), posts)
        for title in ("Detractors", "Around the brand"):
            panel(page, title).get_by_role("link", name=name).click()
            expect(page.get_by_role("heading", level=1)).to_contain_text(network.title())
            expect(page.locator(".conversation")).to_have_count(posts)
            page.go_back()
        show(page, f"{wall.url}/#/search")
        page.locator(".post", has_text=f"post {network} 0").get_by_role("link", name="made_up_pat").click()
        expect_to_open(page, stat(page, "Posts"), posts)


def test_unscored_posts_are_drawn_apart_and_are_in_no_share(store, wall, page):
    labels = ["negative"] * 3 + ["neutral"] + [None] * 6
    store.write([made_up_mention(n, label, START_MS + 59 * MINUTE_MS) for n, label in enumerate(labels)])
    store.write([made_up_mention("unread", None, brand="Globex")])
    show(page, wall.url)
    acme, everyone = page.locator(".brand", has_text="Acme"), panel(page, "Posts an hour")
    expect_to_open(page, acme.get_by_role("link", name="75% negative"), 3)
    expect_to_open(page, panel(page, "Share of voice").get_by_title("6 unscored"), 6)
    expect(page.locator(".brand", has_text="Globex")).to_contain_text("No scored post in 24 h")
    expect(everyone.locator(".legend")).to_contain_text("unscored")
    rows = "Posts{}unscored{}positive0neutral1negative3"
    expect_step(page, everyone.get_by_role("group"), "End", rows.format(11, 7), 11)
    expect_step(page, acme.get_by_role("group", name="Volume"), "End", rows.format(10, 6), 10)
    fill = acme.locator("path.unscored").evaluate("path => getComputedStyle(path).fill")
    expect(acme.locator("path.neutral")).not_to_have_css("fill", fill)

    acme.get_by_role("link", name="Acme").click()
    expect(stat(page, "Negative")).to_have_text("75%")
    volume = panel(page, "Volume")
    expect(volume.locator("path.unscored")).to_have_css("fill", fill)
    expect_step(page, volume.get_by_role("group"), "End", rows.format(10, 6), 10)


def test_a_live_walls_day_ends_now_and_a_replays_at_its_newest_post(store, wall, page):
    store.write([*(saying(n, "rude staff", now_ms() - 4 * DAY_MS - n * MINUTE_MS) for n in range(12)), LIVE])
    show(page, wall.url)
    day = page.locator(".brand", has_text="Acme").locator(".day-posts")
    expect(day).to_have_text("0 postsin 24 h")
    # Twelve posts in an hour, and then none for four days.
    expect(page.locator("#mode")).to_have_text("Stale")
    expect_to_open(page, day, 0)

    # A post that is dated after the day's end is not in it.
    soon = made_up_mention("ahead", time_ms=now_ms() + HOUR_MS)
    store_and_publish(store, wall, saying("new", "rude staff", now_ms()), soon)
    expect(day).to_have_text("1 postin 24 h")
    expect_to_open(page, day, 1)

    store.write([], [soon, saying("new", "rude staff")])
    store_and_publish(store, wall, REPLAY)
    expect(day).to_have_text("12 postsin 24 h")
    expect_to_open(page, day, 12)
