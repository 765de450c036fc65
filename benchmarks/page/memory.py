"""The page's memory while posts stream through it. The posts are made up."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from playwright.sync_api import Browser, Page

from goodword import controls
from goodword.config import Config
from goodword.config.brands import Brand
from goodword.config.wall import Wall as WallSettings
from goodword.records import Label, Mention, Post, Sentiment, Verdict, mention_key
from goodword.store.sqlite import SqliteStore
from goodword.times import DAY_MS
from goodword.wall.server import Wall

_BRANDS = [f"Made-up brand {number}" for number in range(6)]
_LABELS: tuple[Label, ...] = ("negative", "neutral", "positive")
_START_MS = 20_000 * DAY_MS
# The week that the charts show is full after a fifth of the posts.
_SPAN_MS = 35 * DAY_MS
_BATCH, _CORRECTIONS_A_BATCH, _SAMPLES = 250, 5, 10
_VIEWS = {"overview": "", "kiosk": "kiosk?seconds=2"}
# The wall skips mentions for a slow page, so the page's own count is what shows that it got them all.
_COUNT_POSTS = """
window.postsReceived = 0;
window.WebSocket = class extends WebSocket {
  constructor(...parts) {
    super(...parts);
    this.addEventListener("message", ({ data }) => (postsReceived += JSON.parse(data).mentions?.length ?? 0));
  }
};
"""


def _batches(posts: int) -> Iterator[list[Mention]]:
    random = Random(0)

    def mention(number: int) -> Mention:
        brand, time_ms = random.choice(_BRANDS), _START_MS + number * _SPAN_MS // posts
        text = " ".join(f"word{random.randrange(5000)}" for _ in range(random.randint(5, 30)))
        author = f"made_up_{random.randrange(posts)}"
        post = Post(key=str(number), id=str(number), text=text, time_ms=time_ms, author=author)
        mood = random.randrange(len(_LABELS))
        toward = Sentiment(_LABELS[mood], mood - 1)
        key = mention_key(post.key, brand)
        return Mention(key=key, time_ms=time_ms, brand=brand, post=post, toward=toward, model="made-up")

    for first in range(0, posts, _BATCH):
        yield [mention(number) for number in range(first, min(first + _BATCH, posts))]


def _held(page: Page) -> str:
    """What is left after collecting the garbage."""
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    heap, counters = session.send("Runtime.getHeapUsage"), session.send("Memory.getDOMCounters")
    session.detach()
    return f"{heap['usedSize'] / 1e6:.2f} | {counters['nodes']:,} | {counters['jsEventListeners']:,}"


def _open(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.add_init_script(_COUNT_POSTS)
    page.goto(url)
    page.wait_for_selector("main[aria-busy=false]")
    return page


def measure_memory(browser: Browser, posts: int) -> None:
    config = Config(brands=dict.fromkeys(_BRANDS, Brand()), wall=WallSettings(port=0))
    print("| Posts received |", " | ".join(f"{view}: heap, MB | nodes | listeners" for view in _VIEWS), "|")
    print("|---" * (1 + 3 * len(_VIEWS)) + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        SqliteStore(Path(folder)) as store,
        Wall(store, config, print, print) as wall,
    ):
        pages = [_open(browser, f"{wall.url}/#/{view}") for view in _VIEWS.values()]
        sent, samples = 0, 0
        for batch in _batches(posts):
            store.write(batch)
            wall.publish(batch)
            sent += len(batch)
            for page in pages:
                page.wait_for_function("sent => postsReceived >= sent", arg=sent)
            for mention in batch[-_CORRECTIONS_A_BATCH:]:
                verdict: Verdict = "irrelevant" if mention.label == "neutral" else "neutral"
                wall.publish(controls.apply(store, controls.Amend(mention.key, verdict)))
            if sent * _SAMPLES // posts > samples:
                samples += 1
                print(f"| {sent:,} |", " | ".join(map(_held, pages)), "|", flush=True)
        for page in pages:
            page.close()
