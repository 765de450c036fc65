"""Three made-up days about two brands, and a wall to show them."""

from contextlib import contextmanager

from msgspec.structs import replace
from playwright.sync_api import expect

from goodword.config import Config
from goodword.config.brands import Brand
from goodword.config.wall import Wall as WallSettings
from goodword.domain.alerts import Explanation
from goodword.domain.mentions import Entity, Opinion
from goodword.domain.posts import Post, Premise
from goodword.domain.sources import SourceHealth
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from goodword.pipeline.commands import apply
from goodword.web.server import Wall
from tests.support import START_MS, made_up_mention
from tests.web.helpers import made_up_alert

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b id=bold>bold</b>'
# 17:30 on 3 June, in the browser's zone.
CRISIS_MS = START_MS + 2 * DAY_MS + 12 * HOUR_MS
# An id with every character that an address gives a meaning.
SPIKE = "spike/1?a=b#c %"
BRANDS = {"Acme": Brand(), "Globex": Brand(competitor=True)}


def saying(number, phrase, time_ms=START_MS, brand="Acme", **post):
    """A mention whose one opinion is `phrase`. A negative one is a complaint."""
    words, aspect = phrase.split(" ", 1)
    label, emotion = ("positive", "joy") if words in ("friendly", "fast") else ("negative", "anger")
    post = {"text": f"made-up post {number}: {phrase} at {brand} in Leeds", "network": "mastodon"} | post
    return replace(
        made_up_mention(number, label, time_ms, brand, **post),
        names=(brand,),
        opinions=(Opinion(aspect, words, "service" if aspect == "staff" else "delivery", label),),
        entities=(Entity("Leeds", "location", 0, 5),),
        emotion=emotion,
        complaint=float(label == "negative"),
        recommends=0.0,
    )


def seed(store):
    """Acme has 75 posts: 60 of praise, 3 more by its fan, and 12 complaints. Globex has 25 complaints."""
    praise = [saying(n, "friendly staff", START_MS + n * HOUR_MS) for n in range(60)]
    news = Post(
        key="news",
        id="news",
        text="Our parcels are faster",
        time_ms=START_MS,
        author="acme",
        network="mastodon",
    )
    fan = [
        saying(
            100 + day, "fast parcel", START_MS + day * DAY_MS, author="made_up_fan", followers=1200, **more
        )
        for day, more in enumerate([{"reply_to": "news", "stance": "entailment"}, {"text": "so quick"}, {}])
    ]
    crisis = [
        saying(200 + n, "lost parcel", CRISIS_MS + n * MINUTE_MS, followers=10 * n, network="bluesky")
        for n in range(12)
    ]
    rival = [saying(300 + n, "rude staff", START_MS + 2 * n * HOUR_MS, "Globex") for n in range(25)]
    why = Explanation(12, ("lost parcel",), ("parcel",), (crisis[0].key,))
    spike = made_up_alert(SPIKE, time_ms=CRISIS_MS + 5 * MINUTE_MS, since_ms=CRISIS_MS, explanation=why)
    premise = Premise(key=news.key, time_ms=news.time_ms, brand="Acme", post=news)
    source = SourceHealth(key="files", time_ms=START_MS, state="reading", replay=True)
    store.write([*praise, *fan, *crisis, *rival, premise, spike, source])


@contextmanager
def serving(store, port=0, brands=BRANDS):
    """A wall that applies commands as `goodword watch` does."""
    config = Config(brands=brands, wall=WallSettings(port=port))
    with Wall(store, config, lambda command: wall.publish(apply(store, command)), print) as wall:
        yield wall


def show(page, url):
    """Returns once the view is drawn with all its data."""
    page.goto(url)
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_selector("main[aria-busy=false]")


def panel(page, title):
    return page.get_by_role("region", name=title, exact=True)


def stat(page, name):
    return page.locator(".stat", has=page.get_by_text(name, exact=True)).locator("strong")


def expect_found(page, posts):
    """The search shows that many."""
    expect(page.locator(".search-view h2")).to_have_text(f"{posts} post{'s' * (posts != 1)}")


def assert_markup_stayed_text(page):
    assert page.locator("body :is(script, #bold, img[src=x], a[href^=javascript])").count() == 0
    assert page.evaluate("window.ran") is None
