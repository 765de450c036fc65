"""The page's memory while posts stream through it. The posts are made up."""

import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.wall.made_up import BRANDS, made_up_mentions
from goodword.config import Config
from goodword.config.brands import Brand
from goodword.config.wall import Wall as WallSettings
from goodword.domain.batching import batched
from goodword.domain.commands import Amend
from goodword.domain.mentions import Verdict
from goodword.pipeline.commands import apply
from goodword.store.sqlite import SqliteStore
from goodword.web.server import Wall

# The week that the charts show is full after a fifth of the posts.
_DAYS, _BRANDS = 35, 6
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
    config = Config(brands=dict.fromkeys(BRANDS[:_BRANDS], Brand()), wall=WallSettings(port=0))
    print("| Posts received |", " | ".join(f"{view}: heap, MB | nodes | listeners" for view in _VIEWS), "|")
    print("|---" * (1 + 3 * len(_VIEWS)) + "|")
    with (
        tempfile.TemporaryDirectory() as folder,
        SqliteStore(Path(folder)) as store,
        Wall(store, config, print, print) as wall,
    ):
        pages = [_open(browser, f"{wall.url}/#/{view}") for view in _VIEWS.values()]
        sent, samples = 0, 0
        for batch in batched(made_up_mentions(posts, _DAYS, _BRANDS), _BATCH):
            store.write(batch)
            wall.publish(batch)
            sent += len(batch)
            for page in pages:
                page.wait_for_function("sent => postsReceived >= sent", arg=sent)
            for mention in batch[-_CORRECTIONS_A_BATCH:]:
                verdict: Verdict = "irrelevant" if mention.label == "neutral" else "neutral"
                wall.publish(apply(store, Amend(mention.key, verdict)))
            if sent * _SAMPLES // posts > samples:
                samples += 1
                print(f"| {sent:,} |", " | ".join(map(_held, pages)), "|", flush=True)
        for page in pages:
            page.close()
