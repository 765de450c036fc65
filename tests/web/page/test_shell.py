"""What the page does whatever its store: live posts, its states, tokens, keys and layout."""

import json
import re
import subprocess
from urllib.parse import quote

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from goodword.config.brands import Brand
from goodword.domain.commands import Forget
from goodword.domain.mentions import Sentiment
from goodword.domain.sources import SourceHealth
from goodword.domain.times import HOUR_MS
from goodword.pipeline.commands import apply
from goodword.pipeline.commit import commit
from tests.support import GOODWORD, START_MS, free_port, posts_with_crisis, wait_for
from tests.web.helpers import made_up_alert, store_and_publish, take_store_down
from tests.web.page.scene import CRISIS_MS, SPIKE, expect_found, panel, saying, seed, serving, show

pytestmark = pytest.mark.xdist_group("page")

VIEWS = ["", "kiosk", "brand/Acme", "incidents", f"incident/{quote(SPIKE, safe='')}", "answer", "search"]
VIEWS += ["author/Acme/made_up_fan", "corrections"]


@pytest.fixture
def wall(store):
    seed(store)
    with serving(store) as wall:
        yield wall


@pytest.fixture
def watch(tmp_path):
    """The real command, reading posts from a pipe. Gives the pipe and the wall's address."""
    port, log = free_port(), tmp_path / "log"
    command = [GOODWORD, "watch", "-", "--brand", "Acme", "--port", str(port), "--data", "data"]
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=stderr, text=True, cwd=tmp_path) as process,
    ):
        try:
            url = f"http://127.0.0.1:{port}"
            wait_for(lambda: url in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield process.stdin, url
        finally:
            process.kill()


def test_posts_come_and_go_and_an_alert_arrives_from_the_real_command(watch, page):
    pipe, url = watch
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    show(page, url)
    feed = panel(page, "Live feed")
    expect(page.locator(".brand")).to_contain_text(re.compile("Learning.*No mentions yet"))
    expect(feed).to_contain_text("No posts yet")

    first, second, *rest = [post | {"network": "mastodon"} for post in posts_with_crisis()]
    for post in (first, second):
        print(json.dumps(post), file=pipe, flush=True)
    expect(feed.locator(".text")).to_have_text([second["text"], first["text"]])
    print(json.dumps(first | {"deleted": True}), file=pipe, flush=True)
    expect(feed.locator(".text")).to_have_text([second["text"]])

    pipe.writelines(json.dumps(post) + "\n" for post in rest)
    pipe.close()
    expect(page.locator("#banners")).to_contain_text("Acme: negative spike")
    page.get_by_role("link", name="Details").click()
    expect(panel(page, "Explanation")).to_contain_text("lost parcel")
    expect(panel(page, "Timeline").locator("path.expected")).to_have_attribute("d", re.compile(r"^M\d"))
    # So they came live, and not by catching up.
    assert {"mentions", "removed", "alert"} <= {json.loads(frame)["type"] for frame in frames}


def test_the_feed_keeps_its_length_and_moves_on_once_it_is_no_longer_read(store, wall, page):
    show(page, wall.url)
    feed = panel(page, "Live feed")
    feed.locator(".post").first.hover()
    expect(feed).to_contain_text("Paused while you read")
    store_and_publish(store, wall, *(saying(1000 + n, "rude staff", CRISIS_MS + n) for n in range(100)))
    page.mouse.move(0, 0)
    expect(feed.locator(".post").first).to_contain_text("post 1099")
    expect(feed.locator(".post")).to_have_count(30)


def test_a_reply_that_is_reread_with_its_parent_changes_where_it_stands(store, wall, page):
    reply = saying("reply", "lost parcel", CRISIS_MS + HOUR_MS, reply_to="late")
    show(page, wall.url)
    posts = panel(page, "Live feed").locator(".post")
    wall.publish(commit(store, [reply, saying("later", "rude staff", CRISIS_MS + HOUR_MS + 1)]))
    expect(posts.nth(1)).to_contain_text("post reply")
    expect(posts.nth(1).get_by_role("img", name="negative")).to_be_visible()

    wall.publish(commit(store, [replace(reply, with_parent=True, toward=Sentiment("positive", 0.9))]))
    expect(posts.nth(1).get_by_role("img", name="positive")).to_be_visible()
    expect(posts.filter(has_text="post reply")).to_have_count(1)
    expect(posts.first).to_contain_text("post later")


def test_a_forgotten_author_leaves_the_screen(store, wall, page):
    show(page, f"{wall.url}/#/search?q=lost")
    expect(page.locator(".post").first).to_contain_text("made_up_211")
    apply(store, Forget("made_up_211"))
    # It prompts the wall, which would otherwise look by itself only after some seconds.
    wall.publish([made_up_alert(SPIKE)])
    expect_found(page, 11)
    page.keyboard.press("o")
    expect(panel(page, "Live feed").locator(".post").first).to_contain_text("made_up_210")


def test_the_page_says_what_is_wrong(store, wall, page):
    mode, notices = page.locator("#mode"), page.locator("#notices")
    page.clock.install()
    show(page, wall.url)
    with pytest.MonkeyPatch.context() as patch:
        take_store_down(patch, store)
        wall.publish([made_up_alert()])
        expect(notices).to_contain_text("can't reach its store")
    expect(mode).to_have_text("Replay")

    # A live source, but the newest post is months old.
    store_and_publish(store, wall, SourceHealth(key="files", time_ms=START_MS, state="reading", replay=False))
    expect(notices).to_contain_text("No post has come for")
    expect(mode).to_have_text("Stale")
    store_and_publish(store, wall, SourceHealth(key="files", time_ms=START_MS, state="down", replay=False))
    expect(notices).to_contain_text("files has been down")
    expect(mode).to_have_text("No source")

    # Unanswered, so that the page can't reconnect before we look.
    page.route("**/api/access", lambda route: None)
    page.clock.fast_forward(30_000)
    expect(notices).to_contain_text("has stopped answering")


def test_a_view_says_that_it_loads_or_why_it_can_not(wall, page):
    page.route("**/api/search*q=slow*", lambda route: None)
    page.route("**/api/mentions/*", lambda route: route.abort())
    for view, words in (
        ("search?q=slow", "Loading…"),
        ("search?since=soon", "Since: "),
        ("brand/Nobody", "There is no such brand"),
        ("author/Acme/nobody", "No post by that author"),
        ("constructor", "There is no such view"),
        ("search?q=211", "post 211"),
    ):
        page.goto(f"{wall.url}/#/{view}")
        expect(page.locator("main")).to_contain_text(words)
    page.get_by_role("button", name="Correct to neutral").click()
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(page.get_by_role("img", name="negative")).to_be_visible()


def test_a_token_is_typed_or_comes_in_a_link_and_the_lobbys_changes_nothing(store, page, monkeypatch):
    token, lobby = "made up+token/?>&", "made up for the lobby+&"
    monkeypatch.setenv("GOODWORD_TOKEN", token)
    monkeypatch.setenv("GOODWORD_READ_TOKEN", lobby)
    seed(store)
    with serving(store) as wall:
        page.goto(f"{wall.url}/#/answer")
        for typed, answer in (("wrong", "That token was refused"), (token, "Mark handled")):
            page.get_by_label("GOODWORD_TOKEN").fill(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_text(answer).first).to_be_visible()

        page.goto(f"{wall.url}/#/answer?brand=Acme&token={quote(lobby)}")
        expect(page.get_by_role("button", name="Read-only")).to_be_visible()
        expect(page).to_have_url(f"{wall.url}/#/answer?brand=Acme")
        expect(page.locator(".post")).to_have_count(12)
        expect(page.locator(".post button, #banners button")).to_have_count(0)

        page.goto("about:blank")
        page.goto(f"{wall.url}/#token={quote(token)}")
        expect(page.get_by_role("button", name="Acknowledge")).to_be_visible()
        expect(page).to_have_url(f"{wall.url}/")


def test_the_keyboard_searches_corrects_and_undoes(wall, page):
    show(page, wall.url)
    page.keyboard.press("t")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.keyboard.press("/")
    expect(page.get_by_label("Words")).to_be_focused()
    page.keyboard.type("lost\n")
    expect_found(page, 12)
    for key in ("Tab", "j", "j", "2"):
        page.keyboard.press(key)
    second = page.locator(".post").nth(1)
    expect(second.get_by_role("img", name="neutral")).to_be_visible()
    expect(page.locator("#toast")).to_contain_text("Corrected to neutral")
    expect(second).to_be_focused()
    page.keyboard.press("u")
    expect(second.get_by_role("img", name="negative")).to_be_visible()
    page.keyboard.press("x")
    expect_found(page, 11)
    page.keyboard.press("j")
    expect(page.locator(".post:focus")).to_contain_text("post 209")


def test_every_view_fits_a_phone(wall, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for view in VIEWS:
        show(page, f"{wall.url}/#/{view}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view


@pytest.mark.parametrize("brands", [1, 30])
def test_every_brand_is_on_one_screen(store, page, brands):
    names = [f"Made-up brand {number}" for number in range(brands)]
    store.write([*(saying(1, "rude staff", brand=name) for name in names), made_up_alert(brand=names[0])])
    page.set_viewport_size({"width": 1920, "height": 1080})
    with serving(store, brands=dict.fromkeys(names, Brand())) as wall:
        show(page, wall.url)
        expect(page.locator(".brand .score")).to_have_count(brands)
        expect(page.locator(".brand").last).to_be_in_viewport(ratio=0.99)
        expect(panel(page, "Incidents")).to_be_in_viewport(ratio=0.99)
