"""A made-up week of posts about three made-up brands. It is the same on every run."""

import math
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, iso

Post = dict[str, Any]

START_MS = 1_788_134_400_000  # Monday 31 August 2026
_END_MS = START_MS + 7 * DAY_MS
CRISIS_BRAND = "Kettlewick"
# Early enough to be seen within a minute, and late enough for a baseline.
CRISIS_MS = START_MS + 2 * DAY_MS + 14 * HOUR_MS
_CRISIS_HOURS = 9
_CRISIS_PEAK_POSTS_AN_HOUR = 70
_FANS, _CRITICS = 8, 5
# Not X, whose posts get a link from their id: these exist nowhere.
_NETWORKS = ("bluesky", "bluesky", "mastodon")
_ANSWERED_SHARE = 0.85

_WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
BRANDS = {name: {"terms": [f"@{name.lower()}"], "watchwords": ["recall"]} for name in _WORDING["brands"]}


class _Writer:
    def __init__(self, brand: str) -> None:
        self.brand = brand
        self.words = _WORDING["brands"][brand]
        self.random = Random(brand)
        self.written = 0

    def _author(self, kind: str, time_ms: int) -> tuple[str, bool]:
        """Who writes a post of this kind, and whether they are a regular."""
        initial, roll = self.brand[0].lower(), self.random.random()
        if kind in ("positive", "agreeing") and roll < (0.6 if kind == "agreeing" else 0.15):
            # The first fan turns against the brand in its crisis, and stays away.
            has_turned = self.brand == CRISIS_BRAND and time_ms > CRISIS_MS
            return f"demo_fan_{initial}{self.random.randrange(has_turned, _FANS)}", True
        if kind in ("negative", "disagreeing") and roll < (0.5 if kind == "disagreeing" else 0.12):
            return f"demo_critic_{initial}{self.random.randrange(_CRITICS)}", True
        if kind == "crisis" and roll < 0.01:
            return f"demo_fan_{initial}0", True
        return f"demo_{self.random.randrange(9000)}", False

    def post(self, kind: str, time_ms: int, author: str | None = None, parent: Post | None = None) -> Post:
        pick, random = self.random.choice, self.random
        text = pick(_WORDING[kind]).format(
            brand=pick([self.brand, self.brand, f"@{self.brand.lower()}", f"#{self.brand}"]),
            thing=pick(self.words["thing"]),
            feature=pick(self.words["feature"]),
            when=pick(_WORDING["when"]),
            place=pick(_WORDING["places"]),
            count=random.randint(2, 40),
            number=random.randint(10_000, 99_999),
        )
        if not author:
            author, is_regular = self._author(kind, time_ms)
            text = text if parent or is_regular else pick(_WORDING["openers"]) + text
        self.written += 1
        return {
            "id": f"{self.brand.lower()}-{self.written}",
            "text": text,
            "author": author,
            "created_at": iso(time_ms),
            "followers": round(Random(author).lognormvariate(5.5, 1.4)),
            "network": parent["network"] if parent else pick(_NETWORKS),
            "reply_to": parent and parent["id"],
        }

    def chatter(self) -> Iterator[Post]:
        sentiments, percents = zip(*self.words["sentiments"].items(), strict=True)
        for minute_ms in range(START_MS, _END_MS, MINUTE_MS):
            daytime = 1 - 0.7 * math.cos(2 * math.pi * (minute_ms - 3 * HOUR_MS) / DAY_MS)
            if self.random.random() < daytime * self.words["posts_an_hour"] / 60:
                (sentiment,) = self.random.choices(sentiments, percents)
                yield (post := self.post(sentiment, minute_ms + 1000 * self.random.randrange(60)))
                answered_ms = minute_ms + MINUTE_MS * self.random.randint(5, 120)
                if (
                    sentiment == "negative"
                    and self.random.random() < _ANSWERED_SHARE
                    and answered_ms < _END_MS
                ):
                    yield self.post("answers", answered_ms, self.brand.lower(), post)

    def conversations(self) -> Iterator[Post]:
        for posted_ms in range(START_MS + 10 * HOUR_MS, _END_MS, DAY_MS):
            yield (announcement := self.post("announcements", posted_ms, author=self.brand.lower()))
            for _ in range(12):
                agrees = self.random.randrange(60) > self.words["sentiments"]["negative"]
                replied_ms = posted_ms + MINUTE_MS * self.random.randint(1, 400)
                yield self.post("agreeing" if agrees else "disagreeing", replied_ms, parent=announcement)

    def crisis(self) -> Iterator[Post]:
        for _ in range(_CRISIS_PEAK_POSTS_AN_HOUR * _CRISIS_HOURS // 2):
            seconds = round(3600 * self.random.triangular(0, _CRISIS_HOURS, 0.3))
            yield self.post("crisis", CRISIS_MS + 1000 * seconds)


def write_week(path: Path) -> None:
    posts = []
    for writer in map(_Writer, _WORDING["brands"]):
        posts += [*writer.chatter(), *writer.conversations()]
        if writer.brand == CRISIS_BRAND:
            posts += writer.crisis()
    path.write_bytes(msgspec.json.Encoder().encode_lines(posts))
