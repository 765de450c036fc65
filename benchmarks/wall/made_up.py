"""Made-up mentions with made-up readings, shaped like real ones: a little is common, and much is rare."""

import math
from collections.abc import Iterator
from itertools import accumulate
from random import Random

from goodword.domain.alerts import Alert, Expected, Explanation, Forecast, forecast_key
from goodword.domain.mentions import SIGNS, Entity, Label, Mention, Opinion, Sentiment, Stance, mention_key
from goodword.domain.posts import Post
from goodword.domain.records import Record
from goodword.domain.times import DAY_MS, HOUR_MS
from goodword.nlp.heads import CATEGORIES, EMOTIONS

END_MS = 20_700 * DAY_MS + 18 * HOUR_MS
BRANDS = [f"Brand{number}" for number in range(1, 31)]
# The first has a quarter of the mentions.
_BRAND_ODDS = list(accumulate(1 / rank for rank in range(1, len(BRANDS) + 1)))
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_STANCES: dict[Label, Stance] = {"negative": "contradiction", "neutral": "neutral", "positive": "entailment"}
_NETWORKS = ("x", "x", "bluesky", "mastodon", None)


def word(number: int) -> str:
    """Lower numbers are commoner."""
    number, place = divmod(number, len(_SYLLABLES))
    return _SYLLABLES[place] + (word(number - 1) if number else "k")


def _zipf(random: Random, most: int, head: int = 1) -> int:
    """From 0, with odds of 1 / (number + head)."""
    return int(head * ((most + head) / head) ** random.random()) - head


def _opinion(random: Random, brand: str, label: Label) -> Opinion:
    thing = _zipf(random, 4000)
    aspect = brand if random.random() < 0.1 else word(thing)
    # Each thing has verdicts of its own, and a few suit anything.
    verdict = 5000 + _zipf(random, 300) + (thing % 7 * 300 if random.random() < 0.3 else 0)
    polarity = label if label != "neutral" else random.choice(list(SIGNS))
    if random.random() < 0.15:
        aspect = f"{word(_zipf(random, 50))} {aspect}"
    return Opinion(
        aspect, word(2 * verdict + (polarity == "positive")), CATEGORIES[thing % len(CATEGORIES)], polarity
    )


def made_up_mention(
    random: Random, number: int, time_ms: int, brands: int = len(BRANDS), people: int = 1_000_000
) -> Mention:
    (brand,) = random.choices(BRANDS[:brands], cum_weights=_BRAND_ODDS[:brands])
    person = _zipf(random, people, head=max(people // 10_000, 3))
    (label,) = random.choices(list(SIGNS), ((5, 3, 2), (5, 3, 2), (1, 1, 8))[person % 3])
    opinions = tuple(_opinion(random, brand, label) for _ in range(random.choice((0, 0, 1, 1, 1, 2))))
    place = word(_zipf(random, 20_000)).title()
    said = [f"{each.opinion} {each.aspect}" for each in opinions] + [
        word(_zipf(random, 50_000)) for _ in range(14)
    ]
    network, is_scored = _NETWORKS[person % len(_NETWORKS)], random.random() < 0.98
    post = Post(
        key=f"{network}:{number}",
        id=str(number),
        text=f"{brand} {place} {' '.join(said)}",
        time_ms=time_ms,
        author=f"made_up_{person}" if person % 50 != 49 else None,
        author_name=f"Made Up {person}" if random.random() < 0.5 else None,
        network=network,
        followers=int(math.exp(person * 7919 % 1300 / 100)) if network else None,
    )
    entities = [Entity(brand, "organization", 0, len(brand))]
    if random.random() < 0.4:
        entities.append(Entity(place, "location", len(brand) + 1, len(brand) + 1 + len(place)))
    toward = Sentiment(label, round(SIGNS[label] * random.uniform(0.4, 1), 3)) if is_scored else None
    return Mention(
        key=mention_key(post.key, brand),
        time_ms=time_ms,
        brand=brand,
        post=post,
        toward=toward,
        names=(brand,),
        overall=toward,
        stance=_STANCES[label] if random.random() < 0.15 else None,
        entities=tuple(entities),
        aspects=tuple(each.aspect for each in opinions),
        emotion=random.choice(EMOTIONS),
        complaint=round(random.uniform(0.3, 1) if label == "negative" else random.uniform(0, 0.2), 3),
        recommends=round(random.random() ** 3, 3),
        opinions=opinions,
        model="made up",
    )


def made_up_mentions(
    count: int, days: int = 90, brands: int = len(BRANDS), seed: int = 0
) -> Iterator[Mention]:
    """Oldest first, up to END_MS."""
    random, span_ms = Random(seed), days * DAY_MS
    for number in range(count):
        yield made_up_mention(random, number, END_MS - span_ms + number * span_ms // count, brands, count)


def made_up_detection(days: int = 90) -> Iterator[Record]:
    """A forecast for every hour, and an alert a day, for each brand."""
    for brand in BRANDS:
        for day_ms in range((END_MS // DAY_MS - days) * DAY_MS, END_MS, DAY_MS):
            hours = dict.fromkeys(range(day_ms, day_ms + DAY_MS, HOUR_MS), Expected(20, 0.2, 8, 0.25))
            yield Forecast(key=forecast_key(brand, day_ms), time_ms=day_ms, brand=brand, hours=hours)
            yield Alert(
                key=f"{brand}-{day_ms}",
                time_ms=day_ms + HOUR_MS,
                brand=brand,
                kind="negative_spike",
                state="resolved",
                severity="warning",
                since_ms=day_ms,
                updated_ms=day_ms + 4 * HOUR_MS,
                observed=42,
                expected=7.1,
                explanation=Explanation(40, ("made up",)),
            )
