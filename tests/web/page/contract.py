"""The page's views, in a real browser, on either store. The tests share a `seeded` store."""

import csv
import re
from urllib.parse import quote

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from goodword.domain.alerts import Explanation
from goodword.domain.mentions import Entity
from tests.support import free_port
from tests.web.helpers import made_up_alert
from tests.web.page.scene import (
    CRISIS_MS,
    MARKUP,
    SPIKE,
    assert_markup_stayed_text,
    expect_found,
    panel,
    saying,
    serving,
    show,
    stat,
)


class PageContract:
    @pytest.fixture
    def wall(self, seeded):
        with serving(seeded) as wall:
            yield wall

    @pytest.fixture
    def add(self, seeded):
        """Stores records for one test only."""
        added = []

        def add(*records):
            added.extend(records)
            seeded.write(records)

        yield add
        seeded.write([], added)

    def test_the_overview_shows_each_brand_and_opens_its_figures(self, wall, page):
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        show(page, wall.url)
        acme = page.locator(".brand", has_text="Acme")
        row = page.request.get(f"{wall.url}/api/brands").json()[0]
        expect(acme.locator(".score")).to_have_text(str(row["image_score"]))
        expect(acme).to_contain_text(f"{row['image_low']}–{row['image_high']}")
        expect(page.locator("#banners")).to_contain_text("42 negative against 7.1 expected, since 17:30")
        expect(page.locator("#mode")).to_have_text("Replay")
        expect(panel(page, "Share of voice").locator("li")).to_have_text(["Acme86%", "Globex14%"])
        expect(panel(page, "Live feed").locator(".post").first).to_contain_text("post 211")
        assert all(url.startswith(wall.url) for url in requested)

        acme.get_by_role("link", name="33% negative").click()
        expect_found(page, 12)
        page.go_back()
        acme.get_by_role("group", name="Volume").focus()
        page.keyboard.press("End")
        expect(page.locator(".tip")).to_contain_text("17:30 – 18:30")
        page.keyboard.press("Enter")
        expect_found(page, 12)

    def test_the_kiosk_turns_by_itself(self, wall, page):
        page.goto(f"{wall.url}/#/kiosk?seconds=2")
        for brand, saying_ in (("Globex", "rude staff"), ("Acme", "lost parcel")):
            expect(page.locator(".slide")).to_contain_text(re.compile(f"^{brand}.*{saying_}.*made-up post"))
        expect(page.locator("#banners")).to_contain_text("Acme: negative spike")
        page.keyboard.press("Escape")
        expect(panel(page, "Live feed")).to_be_visible()

    def test_each_figure_of_a_brand_opens_as_many_posts(self, wall, page):
        show(page, f"{wall.url}/#/brand/Acme")
        expect(stat(page, "Posts")).to_have_text("75")
        expect(stat(page, "To answer")).to_have_text("12")
        expect(panel(page, "Advocates")).to_contain_text("made_up_fan")
        expect(panel(page, "Image score").get_by_role("link", name="Negative spike")).to_be_visible()
        expect(page.get_by_role("row", name="Service").locator("b")).to_have_text(["100%", "0%"])
        for title, link, posts in (
            ("Praised for", "friendly staff", 60),
            ("Criticised for", "lost parcel", 12),
            ("Emotions", "Joy", 63),
            ("Aspects against competitors", "0% 25", 25),
            ("Around the brand", "Leeds", 75),
            ("Advocates", "3 posts", 3),
        ):
            panel(page, title).get_by_role("link", name=link, exact=True).click()
            expect_found(page, posts)
            page.go_back()

        page.get_by_role("link", name="24 h").click()
        expect(stat(page, "Posts")).to_have_text("36")
        page.reload()
        expect(stat(page, "Posts")).to_have_text("36")

    def test_an_incident_is_explained_and_handled(self, wall, page):
        show(page, f"{wall.url}/#/incident/{quote(SPIKE, safe='')}")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Acme: negative spike")
        expect(stat(page, "Expected")).to_have_text("7.1")
        expect(panel(page, "Explanation")).to_contain_text("post 200")
        expect(page.locator(".events li")).to_have_text(["1Began17:30", "2Alert raised17:35"])
        expect(panel(page, "Posts").locator(".post")).to_have_count(12)

        for do, tag in (("Acknowledge", "Acknowledged"), ("Mute", "Muted")):
            page.get_by_role("button", name=do, exact=True).click()
            expect(page.get_by_role("heading", level=1)).to_contain_text(tag)
        page.get_by_role("link", name="Incidents").click()
        expect(panel(page, "Open")).to_contain_text("Muted")
        expect(page.locator("#banners")).to_be_empty()
        page.get_by_role("button", name="Unmute").click()
        expect(page.locator("#banners")).to_contain_text("Acknowledged")
        page.get_by_role("button", name="Unacknowledge").click()
        expect(page.locator("#banners").get_by_role("button", name="Acknowledge")).to_be_visible()

        page.goto(f"{wall.url}/#/incident/other")
        expect(page.locator("main")).to_have_text("There is no such alert.")

    def test_an_author_has_the_parts_of_their_score_and_their_conversations(self, wall, page):
        show(page, f"{wall.url}/#/author/Acme/made_up_fan")
        (row,) = page.request.get(f"{wall.url}/api/advocates?author=made_up_fan").json()
        expect(stat(page, "Advocate score")).to_have_text(str(row["score"]))
        expect(page.locator(".parts .figure")).to_have_text(["+0.9", "+1", "0%", "60%"])
        expect(page.locator(".conversation")).to_have_count(3)
        expect(page.locator(".conversation").last).to_contain_text(re.compile("parcels are faster.*Agrees"))

    def test_complaints_are_ranked_and_can_be_marked_as_handled(self, wall, page):
        show(page, f"{wall.url}/#/answer?brand=Acme")
        first, heading = page.locator(".post").first, page.locator("main h2")
        expect(first).to_contain_text("post 211")
        page.get_by_role("link", name="Oldest").click()
        expect(first).to_contain_text(re.compile("11 min.*post 200"))
        first.get_by_role("button", name="Mark handled").click()
        expect(heading).to_have_text("11 complaints with no reply")

        page.get_by_role("link", name="Handled").click()
        expect(heading).to_have_text("1 complaint handled")
        first.get_by_role("button", name="Put back").click()
        expect(heading).to_have_text("0 complaints handled")

    def test_a_search_narrows_turns_pages_and_downloads(self, wall, page):
        show(page, f"{wall.url}/#/search")
        expect_found(page, 100)
        page.get_by_role("link", name="Next page").click()
        expect(page.locator(".post").last).to_contain_text(re.compile(r"post (0|100|300):"))
        page.get_by_label("Words").fill("PARCEL")
        page.keyboard.press("Enter")
        expect_found(page, 14)
        expect(page.locator("mark").first).to_have_text("parcel")
        for field, choice, posts in (
            ("Source", "Mastodon", 2),
            ("Sentiment", "Negative", 0),
            ("Source", "", 12),
        ):
            page.get_by_label(field).select_option(choice)
            expect_found(page, posts)

        page.get_by_text("Dates").click()
        page.get_by_label("From", exact=True).fill("2026-06-03T17:38")
        page.get_by_role("button", name="Apply").click()
        expect_found(page, 4)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download CSV").click()
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            assert {row["id"] for row in csv.DictReader(file)} == {"208", "209", "210", "211"}
        page.get_by_label("Brand", exact=True).select_option("Globex")
        expect(page.locator("main")).to_contain_text("No post matches.")

    def test_a_correction_moves_the_score_on_every_screen_and_can_be_undone(self, wall, page):
        show(page, wall.url)
        score = page.locator(".brand", has_text="Acme").locator(".score")
        before, post = score.inner_text(), page.locator(".post", has_text="post 211")
        other = page.context.new_page()
        show(other, f"{wall.url}/#/search?q=211")

        other.get_by_role("button", name="Correct to positive").click()
        expect(post.get_by_role("img", name="positive")).to_be_visible()
        expect(score).not_to_have_text(before)
        assert int(score.inner_text()) > int(before)
        other.locator(".post").get_by_role("button", name="Undo").click()
        expect(post.get_by_role("img", name="negative")).to_be_visible()
        expect(score).to_have_text(before)

        other.get_by_role("button", name="Not about Acme").click()
        expect(post).to_have_count(0)
        other.get_by_role("link", name="Corrections made").click()
        other.locator(".rows li", has_text="not about the brand").get_by_role("button", name="Undo").click()
        expect(post).to_have_count(1)
        expect(score).to_have_text(before)

    def test_after_a_reconnect_no_alert_is_missed(self, seeded, add, page):
        port, doomed = free_port(), saying("doomed", "lost parcel", CRISIS_MS)
        add(doomed)
        with serving(seeded, port) as wall:
            show(page, wall.url)
            expect(panel(page, "Live feed")).to_contain_text("post doomed")
        expect(page.locator("#mode")).to_have_text("Disconnected")
        expect(page.locator("#notices")).to_contain_text("may be out of date")

        came_and_went = made_up_alert("brief", brand="Globex", kind="reputation_dip", state="resolved")
        add(saying("meanwhile", "rude staff", CRISIS_MS), made_up_alert("new", brand="Globex"), came_and_went)
        seeded.write([], [doomed])
        with serving(seeded, port):
            expect(page.locator("#mode")).to_have_text("Replay")
            expect(page.locator("#banners")).to_contain_text("Globex: negative spike")
            expect(page.locator("#notices")).to_contain_text(re.compile("2 alerts came.*reputation dip"))
            expect(panel(page, "Live feed")).to_contain_text("post meanwhile")
            expect(panel(page, "Live feed")).not_to_contain_text("post doomed")

    def test_markup_stays_text_in_every_view(self, wall, add, page):
        hostile = {
            "brand": MARKUP,
            "text": MARKUP,
            "author": MARKUP,
            "author_name": MARKUP,
            "network": MARKUP,
        }
        posts = [
            replace(
                saying(f"markup {url}", f"rude {MARKUP}", CRISIS_MS, url=url, **hostile),
                entities=(Entity(MARKUP, "person", 0, 4),),
            )
            for url in ("javascript:window.ran=1", "https://social.example/1")
        ]
        why = Explanation(2, (MARKUP,), (MARKUP,), tuple(post.key for post in posts))
        add(*posts, made_up_alert("markup", brand=MARKUP, explanation=why))
        name = quote(MARKUP, safe="")
        views = [
            "",
            f"kiosk?brand={name}",
            f"brand/{name}",
            "incidents",
            "incident/markup",
            "answer?order=newest",
        ]
        for view in (*views, f"author/{name}/{name}", f"search?says={name}", "search?q=script"):
            show(page, f"{wall.url}/#/{view}")
            expect(page.locator("main")).to_contain_text(MARKUP)
            assert_markup_stayed_text(page)
        expect(page.locator("a.when")).to_have_attribute("href", "https://social.example/1")
