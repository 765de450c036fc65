"""The page, in a real browser."""

import json
import subprocess
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from goodword.alerts.records import Explanation
from goodword.records import SourceHealth
from tests.support import GOODWORD, START_MS, free_port, made_up_mention, posts_with_crisis, wait_for
from tests.wall.helpers import made_up_alert, store_and_publish, take_store_down

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b>bold</b>'


def assert_markup_stayed_text(page):
    assert page.locator("body :is(script, b, img[src=x], a[href^=javascript])").count() == 0
    assert page.evaluate("window.ran") is None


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


def test_a_post_and_an_alert_arrive_from_the_real_command(watch, page):
    pipe, url = watch
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.goto(url)
    expect(page.locator("#brands")).to_contain_text("No mentions yet")
    expect(page.locator("#brands")).to_contain_text("Learning")

    first, *rest = posts_with_crisis()
    print(json.dumps(first | {"text": f"Acme {MARKUP}", "author": MARKUP}), file=pipe, flush=True)
    expect(page.locator("#feed .text")).to_have_text(f"Acme {MARKUP}")
    expect(page.locator("#feed .author")).to_have_text(MARKUP)
    assert_markup_stayed_text(page)

    pipe.writelines(json.dumps(post) + "\n" for post in rest)
    pipe.close()
    expect(page.locator("#incidents")).to_contain_text("Acme: negative spike")
    expect(page.locator("#alerts")).to_contain_text("lost parcel")
    page.locator("#incidents").get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#alerts")).to_contain_text("Acknowledged")
    # So they came live, and not by catching up.
    assert {"mentions", "alert"} <= {json.loads(frame)["type"] for frame in frames}


def test_a_link_shows_its_alert_which_can_be_muted(store, wall, page):
    linked = made_up_mention(1, "positive", url="https://social.example/1", author=MARKUP)
    scripted = made_up_mention(2, text=MARKUP, brand=MARKUP, url="javascript:window.ran=1")
    why = Explanation(40, (MARKUP,), ("delivery",), (linked.key, scripted.key), None, 612, 431)
    store.write([linked, scripted, made_up_alert(kind="reputation_dip", explanation=why)])

    page.goto(f"{wall.url}/#/alerts/spike")
    dialog = page.get_by_role("dialog")
    for words in ("Acme: reputation dip", "612 → 431", "40 authors", "42", "7.1", "delivery", MARKUP):
        expect(dialog).to_contain_text(words)
    expect(dialog.locator("blockquote a")).to_have_attribute("href", "https://social.example/1")
    expect(page.locator("#advocates")).to_contain_text(MARKUP)
    assert_markup_stayed_text(page)

    dialog.get_by_role("button", name="Mute").click()
    expect(page.locator("#incidents")).to_be_empty()
    dialog.get_by_role("button", name="Unmute").click()
    expect(page.locator("#incidents")).to_contain_text("Score from 612 to 431")
    dialog.get_by_role("button", name="Close").click()
    expect(page).to_have_url(f"{wall.url}/")
    page.goto(f"{wall.url}/#/alerts/other")
    expect(dialog).to_contain_text("no such alert")


def test_the_page_says_what_is_wrong_and_then_catches_up(store, wall, page):
    store.write([SourceHealth(key="bluesky", time_ms=START_MS, state="down", replay=True)])
    page.goto(wall.url)
    expect(page.locator("#notices")).to_contain_text("bluesky has been down")
    expect(page.locator("#mode")).to_have_text("Replay")

    with pytest.MonkeyPatch.context() as patch:
        take_store_down(patch, store)
        wall.publish([made_up_alert()])
        expect(page.locator("#mode")).to_have_text("Disconnected")
        store.write([made_up_alert(), *(made_up_mention(number) for number in range(100))])
    expect(page.locator("#incidents")).to_contain_text("42 negative against 7.1 expected")
    expect(page.locator("#mode")).to_have_text("Replay")

    store_and_publish(store, wall, *(made_up_mention(n, time_ms=START_MS + n) for n in range(100, 200)))
    expect(page.locator("#feed > li").first).to_contain_text("number 199")
    expect(page.locator("#feed > li")).to_have_count(40)


def test_the_token_is_typed_or_comes_in_a_link(store, start_wall, page, monkeypatch):
    token = "made up+token/?>&"
    monkeypatch.setenv("GOODWORD_TOKEN", token)
    store.write([made_up_alert()])
    wall = start_wall()

    page.goto(f"{wall.url}/#/alerts/spike")
    for typed, answer in (("wrong", "That token was refused"), (token, "Since ")):
        page.get_by_label("GOODWORD_TOKEN").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog").get_by_text(answer)).to_be_visible()

    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(f"{wall.url}/#token={quote(token)}")
    expect(page.locator("#mode")).to_have_text("Live")
    expect(page).to_have_url(f"{wall.url}/")
