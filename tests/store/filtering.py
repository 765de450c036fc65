"""Random filter trees give what plain Python gives, on every store. Each run draws the same ones."""

from collections import defaultdict
from itertools import product
from random import Random

import pytest
from msgspec.structs import replace

from goodword.domain.mentions import SIGNS, Mention, Opinion
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS
from goodword.store.fields import FIELDS
from goodword.store.filters import EARLIEST_MS, EVERYTHING, LATEST_MS, And, Is, Not, Or, Period
from tests.store.samples import START_MS, mention

BRANDS = ["Acme", "Bolt", "acme"]
WORDS = ["lost", "bag", "or", "not", "7"]
# What may be asked for, and what a mention has. Searched fields come first, and then mere columns.
VALUES = {
    "brand": (BRANDS, lambda m: [m.brand]),
    "label": ([*SIGNS, "unscored"], lambda m: [m.label or "unscored"]),
    "word": (WORDS, lambda m: m.post.text.split()),
    "account": (["pat", "sam"], lambda m: [(m.post.author or "").lower()]),
    "source": (["x", "other"], lambda m: [m.post.network or "other"]),
    "emotion": (["joy", "anger"], lambda m: [m.emotion]),
    "queue": (["waiting", "handled"], lambda m: [FIELDS["queue"].of(m)]),
    "correction": (["irrelevant", "negative"], lambda m: [m.correction]),
    "sign": ([-1, 0, 1], lambda m: [SIGNS.get(m.label)]),
    "followers": ([0, 5, 900], lambda m: [m.post.followers]),
    "author": (["Pat", "pat", "Sam"], lambda m: [m.post.author]),
}
SINGLE = ["brand", "label", "source", "emotion", "person", "sign", "queue", "author"]
MANY = ["category_verdict", "term_verdict"]
SUMS = [[], ["checksum"], ["checksum"], ["sentiment"], ["reach", "sign", "checksum"]]
STEPS = [0, 0, 1000, 5 * MINUTE_MS, HOUR_MS, 7 * HOUR_MS, DAY_MS, 7 * DAY_MS]


def moment(random):
    """On or beside the edge of a second, an hour or a day, around 1970 or today."""
    day_ms = random.choice([0, START_MS]) + random.randint(-1, 1) * DAY_MS
    return (
        day_ms
        + random.choice([0, 0, HOUR_MS, 90 * MINUTE_MS])
        + random.choice([-1000, -1, 0, 0, 1, 500, 1000])
    )


def random_mention(random, number, revision=0):
    opinions = tuple(
        Opinion(aspect, "so so", random.choice(["service", "price"]), random.choice(list(SIGNS)))
        for aspect in random.sample(["staff", "seat", "fare"], random.randint(0, 3))
    )
    made = mention(
        number,
        moment(random) - START_MS,
        brand=BRANDS[number % 5 % 3],
        author=random.choice(["Pat", "pat", "Sam", None]),
        label=random.choice([*SIGNS, "negative", None]),
        text=" ".join(random.sample(WORDS, random.randint(0, 3))),
        followers=random.choice([None, 0, 5, 900]),
        emotion=random.choice(["joy", "anger", None]),
        opinions=opinions,
        complaint=random.choice([0.1, 0.9, 0.9]),
        handled=random.random() < 0.3,
        unmatched=random.random() < 0.05,
        revision=revision,
    )
    made = replace(made, post=replace(made.post, network=random.choice(["x", None])))
    return made.with_correction(random.choice([*[None] * 8, "irrelevant", "negative"]), 1)


def random_period(random):
    since_ms, until_ms = sorted([moment(random), moment(random)], reverse=random.random() < 0.05)
    return Period(random.choice([since_ms] * 3 + [EARLIEST_MS]), random.choice([until_ms] * 3 + [LATEST_MS]))


def random_is(random, field):
    count = random.choices([0, 1, 2], [1, 12, 8])[0]
    return Is(field, *random.sample([*VALUES[field][0]], count))


def random_tree(random, depth):
    match random.choice([Is, Is, Is, Period] + [And, Or, Or, Not] * depth).__name__:
        case "Is":
            return random_is(random, random.choice(list(VALUES)))
        case "Period":
            return random_period(random)
        case "Not":
            return Not(random_tree(random, depth - 1))
        case name:
            count = random.choices([0, 1, 2, 3], [1, 2, 10, 3])[0]
            return {"And": And, "Or": Or}[name](tuple(random_tree(random, depth - 1) for _ in range(count)))


def random_filter(random):
    """Brands, a period and a queue at the top each lead a store to another index."""
    parts = [
        (0.5, random_is(random, "brand")),
        (0.6, random_period(random)),
        (0.1, random_is(random, "queue")),
        (0.6, random_tree(random, random.randint(0, 3))),
    ]
    return And(tuple(part for chance, part in parts if random.random() < chance))


def passes(each, filter_):
    match filter_:
        case Is(field, values):
            return not set(values).isdisjoint(VALUES[field][1](each))
        case Period(since_ms, until_ms):
            return since_ms <= each.time_ms < until_ms
        case Not(part):
            return not passes(each, part)
    return (all if isinstance(filter_, And) else any)(passes(each, part) for part in filter_.parts)


def place(each):
    return each.time_ms, each.key


def matching(mentions, filter_, with_excluded=False):
    return sorted(
        (m for m in mentions if passes(m, filter_) and (with_excluded or not m.excluded)), key=place
    )


def grouped(mentions, by, sums, every_ms):
    groups = defaultdict(list)
    for each in mentions:
        values = [FIELDS[name].of(each) if name in MANY else [FIELDS[name].of(each)] for name in by]
        steps = [[each.time_ms // every_ms * every_ms]] if every_ms else []
        for group in product(*values, *steps):
            if None not in group:
                groups[group].append(each)
    return sorted(
        [*group, len(own), *(sum(FIELDS[name].of(each) or 0 for each in own) for name in sums)]
        for group, own in groups.items()
    )


class FilterContract:
    DRAWS = 300

    @pytest.fixture(params=[1000, 3], ids=["sorting", "walking"])
    def random(self, request, monkeypatch):
        """SQLite chooses its index by the number of matches."""
        monkeypatch.setattr("goodword.store.sqlite.reading.MAX_SORTED", request.param)
        return Random(request.param)

    @pytest.fixture
    def mentions(self, store, random):
        """Those that are stored, after some were replaced, excluded, brought back, deleted and expired."""
        store.write(first := [random_mention(random, number) for number in range(160)])
        store.write(again := [random_mention(random, number, 1) for number in range(100, 200)], first[:15])
        kept = {each.key: each for each in (*first[15:], *again)}
        keys = random.sample(sorted(kept), 30)
        kept |= store.update(
            Mention, keys, lambda _, old: old.with_correction(None if old.correction else "irrelevant", 2)
        )
        store.expire(Mention, expired_ms := -DAY_MS + 1)
        return [each for each in kept.values() if each.time_ms >= expired_ms]

    def draws(self, random, mentions):
        filters = [random_filter(random) for _ in range(self.DRAWS)]
        assert sum(0 < len(matching(mentions, each)) < 100 for each in filters) > self.DRAWS / 3
        return [EVERYTHING, *filters]

    def test_mentions_and_counts_are_those_of_a_plain_filter(self, store, random, mentions):
        for filter_ in self.draws(random, mentions):
            assert store.count(filter_) == len(matching(mentions, filter_)), filter_
            order, with_excluded = random.choice(["oldest", "newest", "reach"]), random.random() < 0.3
            limit, offset = random.choice([None, 0, 1, 3, 3, 20, 5000]), random.choice([0, 0, 2, 30])
            after = place(random.choice(mentions)) if order != "reach" and random.random() < 0.4 else None
            wanted = matching(mentions, filter_, with_excluded)[:: 1 if order == "oldest" else -1]
            if order == "reach":
                wanted.sort(key=lambda each: -(each.post.followers or 0))
            if after:
                wanted = [m for m in wanted if (place(m) > after if order == "oldest" else place(m) < after)]
            options = {"offset": offset, "after": after, "with_excluded": with_excluded}
            found = list(store.mentions(filter_, order, limit, **options))
            assert found == wanted[offset:][:limit], (filter_, order, limit, options)

    def test_groups_are_those_of_a_plain_filter(self, store, random, mentions):
        for filter_ in self.draws(random, mentions):
            sums, every_ms = random.choice(SUMS), random.choice(STEPS)
            by = random.sample(
                SINGLE[:4] + MANY if random.random() < 0.6 else SINGLE + MANY, random.randint(not every_ms, 2)
            )
            wanted = grouped(matching(mentions, filter_), by, sums, every_ms)
            assert sorted(store.aggregate(filter_, by, sums, every_ms)) == wanted, (
                filter_,
                by,
                sums,
                every_ms,
            )

    def test_columns_are_those_of_a_plain_filter(self, store, random, mentions):
        for filter_ in self.draws(random, mentions):
            names = random.sample([*SINGLE, "time_ms", "key", "followers", "sentiment", "wordings"], 3)
            newest = random.choice([None, None, 1, 7])
            wanted = matching(mentions, filter_)[-newest if newest else 0 :]
            columns = [list(map(FIELDS[name].of, wanted)) for name in names]
            assert store.columns(filter_, names, newest) == columns, (filter_, names, newest)
