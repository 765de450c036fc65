"""How long each view takes to show all that it has, on a large store."""

import statistics
from urllib.parse import quote

from playwright.sync_api import Browser, Page

_REPEATS = 5
# Each resolves in the frame after the one that drew the view's last response.
_UNTIL_DRAWN = """
const untilDrawn = () => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (document.querySelector("main")?.ariaBusy !== "false") return;
    observer.disconnect();
    requestAnimationFrame(() => resolve(performance.now()));
  });
  observer.observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
});
window.firstDrawn = untilDrawn();
window.timeMove = async (address) => {
  const [started, drawn] = [performance.now(), untilDrawn()];
  location.hash = address;
  return (await drawn) - started;
};
"""


def _views(page: Page, url: str) -> dict[str, str]:
    """The busiest brand's, which are the slowest."""
    brands = page.request.get(f"{url}/api/brands").json()
    brand = quote(max(brands, key=lambda row: row["mentions"])["brand"], safe="")
    (advocate,) = page.request.get(f"{url}/api/advocates?brand={brand}&limit=1").json()
    (alert,) = page.request.get(f"{url}/api/alerts?limit=1").json()
    (mention,) = page.request.get(f"{url}/api/mentions?brand={brand}&limit=1").json()
    word = quote(max(filter(str.isalpha, mention["text"].split()), key=len))
    return {
        "Overview": "",
        "Kiosk": f"kiosk?brand={brand}",
        "Brand, 7 days": f"brand/{brand}",
        "Brand, all": f"brand/{brand}?days=all",
        "Incidents": "incidents",
        "Incident": f"incident/{quote(alert['id'], safe='')}",
        "Author": f"author/{brand}/{quote(advocate['author'], safe='')}?source={quote(advocate['source'])}",
        "To answer": "answer",
        "Search, all posts": "search",
        "Search, a word": f"search?q={word}&brand={brand}",
    }


def _summary(times_ms: list[float]) -> str:
    return f"{statistics.median(times_ms):.0f} | {max(times_ms):.0f}"


def _time_load(page: Page, address: str) -> float:
    page.goto("about:blank")
    page.goto(address)
    return float(page.evaluate("firstDrawn"))


def measure_loading(browser: Browser, url: str) -> None:
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.add_init_script(_UNTIL_DRAWN)
    devtools = page.context.new_cdp_session(page)
    ways = ("From another view", "In a new page", "With an empty cache")
    print("| View |" + "".join(f" {way}: median, ms | slowest |" for way in ways))
    print("|---" * 7 + "|")
    for name, view in _views(page, url).items():
        moves, loads, first_visits = [], [], []
        for _ in range(_REPEATS):
            devtools.send("Network.clearBrowserCache")
            first_visits.append(_time_load(page, f"{url}/#/{view}"))
            loads.append(_time_load(page, f"{url}/#/{view}"))
            # A view that asks for nothing, so that the page drops the responses that it held.
            page.evaluate("timeMove('#/none')")
            moves.append(page.evaluate("address => timeMove(address)", f"#/{view}"))
            if failures := page.get_by_text("can't be loaded").count():
                raise SystemExit(f"{name}: {failures} of its parts failed to load")
        print(f"| {name} | {_summary(moves)} | {_summary(loads)} | {_summary(first_visits)} |", flush=True)
    page.close()
