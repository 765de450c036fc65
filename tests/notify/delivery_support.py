"""Made-up notices for the tests of delivery."""

import msgspec

from goodword.config import Config
from goodword.domain.alerts import Alert, Explanation, Notice
from goodword.domain.clock import now_ms
from goodword.domain.identities import digest
from goodword.domain.mentions import Mention, Sentiment
from goodword.domain.posts import Post
from goodword.domain.times import MINUTE_MS
from goodword.notify.dispatcher import Dispatcher

NOON_MS = 1_788_264_000_000  # 2026-09-01T12:00:00Z


def config(*routes, **settings):
    brands = {"Acme": {}, "Rival": {"competitor": True}}
    return msgspec.convert({"brands": brands, "delivery": {"routes": routes}, **settings}, Config)


def mention(text, author, score=-0.9, time_ms=NOON_MS, brand="Acme", url=None, aspects=()):
    key = digest(text, author, time_ms)
    post = Post(key=key, id=key, text=text, time_ms=time_ms, author=author, url=url)
    toward = Sentiment("negative" if score < 0 else "positive", score)
    return Mention(
        key=key, time_ms=time_ms, brand=brand, post=post, toward=toward, aspects=aspects, model="m"
    )


def notice(change="opened", alert_id="a1", brand="Acme", kind="negative_spike", time_ms=None, **explanation):
    alert = Alert(
        key=alert_id,
        time_ms=NOON_MS,
        brand=brand,
        kind=kind,
        state="open" if change == "opened" else change,
        severity="critical" if change == "escalated" else "warning",
        since_ms=NOON_MS - 12 * MINUTE_MS,
        updated_ms=NOON_MS if change == "opened" else NOON_MS + 30 * MINUTE_MS,
        until_ms=NOON_MS + MINUTE_MS,
        observed=42,
        expected=7.1,
        explanation=Explanation(**explanation),
    )
    moment = now_ms() if time_ms is None else time_ms
    return Notice(key=f"{alert_id}:{change}", time_ms=moment, change=change, alert=alert)


def deliver(store, records, *routes, **settings):
    """Store the records, then start and stop a dispatcher."""
    store.write(records)
    with Dispatcher(store, config(*routes, **settings)):
        pass


def titles(slack):
    return [message["blocks"][0]["text"]["text"] for message in slack.messages]
