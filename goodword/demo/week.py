"""A made-up week of posts about three made-up brands. It is the same on every run."""

import math
import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from goodword.times import DAY_MS, HOUR_MS, MINUTE_MS, iso

START_MS = 1_788_134_400_000  # Monday 31 August 2026
CRISIS_BRAND = "Kettlewick"
# Early enough to be seen within a minute, and late enough for a baseline.
CRISIS_MS = START_MS + 2 * DAY_MS + 14 * HOUR_MS
_CRISIS_HOURS = 9
_CRISIS_PEAK_POSTS_AN_HOUR = 70
_FANS = 6

_WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
BRANDS = {name: {"terms": [f"@{name.lower()}"], "watchwords": ["recall"]} for name in _WORDING["brands"]}


class _Writer:
    def __init__(self, brand: str) -> None:
        self.brand = brand
        self.words = _WORDING["brands"][brand]
        self.random = Random(brand)
        self.written = 0

    def post(self, kind: str, time_ms: int, author: str | None = None, **more: str) -> dict[str, Any]:
        pick, random = self.random.choice, self.random
        text = pick(_WORDING[kind]).format(
            brand=pick([self.brand, self.brand, f"@{self.brand.lower()}", f"#{self.brand}"]),
            thing=pick(self.words["thing"]),
            feature=pick(self.words["feature"]),
            when=pick(_WORDING["when"]),
            count=random.randint(2, 40),
            number=random.randint(10_000, 99_999),
        )
        if not author:
            loyal = kind in ("positive", "agreeing") and random.random() < 0.15
            author = (
                f"demo_fan_{self.brand[0].lower()}{random.randrange(_FANS)}"
                if loyal
                else f"demo_{random.randrange(9000)}"
            )
            text = text if more else pick(_WORDING["openers"]) + text
        self.written += 1
        post = {
            "id": f"{self.brand.lower()}-{self.written}",
            "text": text,
            "author": author,
            "created_at": iso(time_ms),
        }
        return post | {"followers": round(random.lognormvariate(5.5, 1.2))} | more

    def chatter(self) -> Iterator[dict[str, Any]]:
        moods = self.words["moods"]
        for minute_ms in range(START_MS, START_MS + 7 * DAY_MS, MINUTE_MS):
            daytime = 1 - 0.7 * math.cos(2 * math.pi * (minute_ms - 3 * HOUR_MS) / DAY_MS)
            if self.random.random() < daytime * self.words["posts_an_hour"] / 60:
                (mood,) = self.random.choices(list(moods), list(moods.values()))
                yield self.post(mood, minute_ms + 1000 * self.random.randrange(60))

    def conversations(self) -> Iterator[dict[str, Any]]:
        for posted_ms in range(START_MS + 10 * HOUR_MS, START_MS + 7 * DAY_MS, DAY_MS):
            yield (announcement := self.post("announcements", posted_ms, author=self.brand.lower()))
            for _ in range(8):
                agrees = self.random.randrange(60) > self.words["moods"]["negative"]
                replied_ms = posted_ms + MINUTE_MS * self.random.randint(1, 400)
                yield self.post(
                    "agreeing" if agrees else "disagreeing", replied_ms, reply_to=announcement["id"]
                )

    def crisis(self) -> Iterator[dict[str, Any]]:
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
