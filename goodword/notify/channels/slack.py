"""The Slack channel: formats each notification as a message for an incoming webhook."""

from datetime import datetime, tzinfo
from typing import Any

import msgspec

from goodword.analytics.alerts import AlertRow
from goodword.analytics.mentions import MentionRow
from goodword.config.delivery import Route
from goodword.notify.channels.slack_blocks import MAX_BLOCKS, Block, footnote, message, section
from goodword.notify.notification import AlertData, BrandSummary, DigestData, Notification

_KINDS = {
    "negative_spike": "spike in negative posts",
    "reputation_dip": "reputation is sinking",
    "volume_surge": "surge in posts",
    "notable_post": "notable post",
}
_RESOLVED_KINDS = {**_KINDS, "reputation_dip": "dip in reputation"}
_QUOTE_LENGTH = 600
_NAME_LENGTH = 80


class SlackChannel:
    default_route = Route(slack_env="GOODWORD_SLACK_WEBHOOK")

    def __init__(self, route: Route) -> None:
        """Read nothing from the route: the URL is Slack's only secret."""

    def encode(self, notification: Notification, zone: tzinfo) -> tuple[bytes, dict[str, str]]:
        return msgspec.json.encode(slack_message(notification, zone)), {}


def slack_message(notification: Notification, zone: tzinfo) -> Block:
    topic, _, change = notification.type.partition(".")
    # Its type says which kind of data it has.
    data: Any = notification.data
    if topic == "alert":
        return _alert(data, change, zone)
    if topic == "digest":
        return _digest(data, zone)
    if topic == "test":
        title = "Test from Goodword: nothing is wrong"
        text = f"Someone ran goodword test-alert. Alerts for {data['destination']} will arrive here."
    elif change == "down":
        title = f"Source down: {data['source']}"
        text = "No posts are coming from this source. Until it is back, silence is not good news."
    else:
        title = f"Source back: {data['source']}"
        text = "Posts are coming from this source again."
    return message(
        title, [section(text), footnote(_time(notification.timestamp, zone), data["url"], "Open the wall")]
    )


def _time(iso_time: str, zone: tzinfo) -> str:
    moment = datetime.fromisoformat(iso_time).astimezone(zone)
    return f"{moment.day} {moment:%b %Y, %H:%M %Z}"


def _short(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _listed(label: str, items: list[str]) -> str:
    return f"{label}: {', '.join(items)}" if items else ""


def _quoted(phrases: list[str]) -> list[str]:
    return [f"“{phrase}”" for phrase in phrases]


def _alert(alert: AlertData, change: str, zone: tzinfo) -> Block:
    what = (_RESOLVED_KINDS if change == "resolved" else _KINDS)[alert["kind"]]
    status = alert["severity"].capitalize() if change == "opened" else change.capitalize()
    if change == "escalated":
        status += f" to {alert['severity']}"
    title = f"{status} · {_short(alert['brand'], _NAME_LENGTH)}: {what}"

    one_post = alert["kind"] == "notable_post"
    score = ""
    if alert["score_before"] is not None and alert["score_after"] is not None:
        score = f"Image score: from {alert['score_before']} to {alert['score_after']}, out of 1,000."
    summary = section(
        f"Resolved at {_time(alert['resolved_at'], zone)}." if alert["resolved_at"] else "",
        "" if one_post else _size(alert, zone),
        "" if one_post or not alert["authors"] else f"Authors: {alert['authors']:,}",
        f"Why it matters: {alert['reason']}" if alert["reason"] else "",
        score,
        _listed("Phrases that stand out", _quoted(alert["phrases"])),
        _listed("Aspects", alert["aspects"]),
    )
    quotes = [block for post in alert["posts"][:10] for block in _quote(post, zone)]
    raised = footnote(f"Raised {_time(alert['opened_at'], zone)}", alert["url"], "Open the alert on the wall")
    return message(title, [summary, *quotes, raised])


def _size(alert: AlertRow, zone: tzinfo) -> str:
    observed, expected = alert["observed"], alert["expected"]
    posts = _counted(observed, "post" if alert["kind"] == "volume_surge" else "negative post")
    usual = f"{expected:,.0f}" if expected >= 10 else f"{expected:.1f}"
    ratio = f" ({observed / expected:,.1f}× normal)" if expected >= 0.5 else ""
    since, until = _time(alert["since"], zone), alert["resolved_at"] and alert["until"]
    period = f"from {since} to {_time(until, zone)}" if until else f"since {since}"
    return f"{posts} {period}, against {usual} expected{ratio}."


def _quote(post: MentionRow, zone: tzinfo) -> list[Block]:
    author = post["handle"] or "Unknown author"
    byline = f"{_short(author, _NAME_LENGTH)}, {_time(post['created_at'], zone)}"
    return [
        section(f"“{_short(post['text'], _QUOTE_LENGTH)}”"),
        footnote(byline, post["url"], "See the post on {host}"),
    ]


def _digest(digest: DigestData, zone: tzinfo) -> Block:
    # The header and the footnote take a block each. Those that moved most are first, so they stay.
    shown = digest["brands"][: MAX_BLOCKS - 2]
    blocks = [_brand_summary(brand) for brand in shown] or [section("No brand has been mentioned yet.")]
    note = f"Since {_time(digest['since'], zone)}"
    if left_out := len(digest["brands"]) - len(shown):
        note += f". The wall has {_counted(left_out, 'more brand')}"
    return message(
        f"Goodword digest for {digest['date']}", [*blocks, footnote(note, digest["url"], "Open the wall")]
    )


def _brand_summary(brand: BrandSummary) -> Block:
    change = brand["change"]
    trend = f"{'up' if change > 0 else 'down'} {abs(change)}" if change else "unchanged"
    sentiment = f"{brand['positive']:,} positive, {brand['negative']:,} negative"
    return section(
        f"{_short(brand['brand'], _NAME_LENGTH)}: {brand['image_score']} out of 1,000, {trend}",
        f"{_counted(brand['mentions'], 'post')}: {sentiment}" if brand["mentions"] else "No posts",
        _listed("What moved it", _quoted(brand["phrases"])),
        _listed("Aspects", brand["aspects"]),
        _listed("New advocates", [f"{a['author']} ({a['score']})" for a in brand["new_advocates"]]),
    )
