"""The formulas as docs/scores.md prints them, post by post, to check the array arithmetic against."""

import math
from collections import Counter, defaultdict
from statistics import fmean

from goodword.analytics.formulas.clusters import clusters
from goodword.domain.times import DAY_MS
from goodword.nlp.cleaning import words
from goodword.nlp.senses import senses
from goodword.nlp.subjects import judgements


def _support(mention):
    sentiment = mention.toward.score
    support = sentiment + 0.5 * (1 - sentiment) * (mention.recommends if mention.label == "positive" else 0)
    agreement = {"entailment": 1, "neutral": 0, "contradiction": -1}.get(mention.stance)
    return support if agreement is None else 0.6 * support + 0.4 * agreement


def advocacy(mentions, as_of_ms):
    """The score and standing of one author, whose mentions come oldest first."""
    firsts, days = {}, defaultdict(list)
    for mention in filter(lambda each: each.toward, mentions):
        firsts.setdefault(tuple(words(mention.post.text)), mention)
    for mention in firsts.values():
        days[mention.time_ms // DAY_MS].append(_support(mention))

    def score(today):
        weights = {day: min(len(days[day]), 2) * 0.5 ** ((today - day) / 90) for day in days if day <= today}
        net = sum(weight * fmean(days[day]) for day, weight in weights.items())
        return round(50 * (1 + net / (sum(weights.values()) + 2)))

    now = score(as_of_ms // DAY_MS)
    best, best_day = max(((score(day), day) for day in list(days)[1:]), default=(0, 0))
    since = [fmean(own) for day, own in days.items() if day > best_day]
    if now <= 30:
        return now, "detractor"
    if best >= 70 and since and fmean(since) < -0.1:
        return now, "turning"
    return now, "advocate" if now >= 70 and len(days) >= 2 else "neutral"


def labels(mentions):
    """The name, mentions, authors and TF-MF of each, by rank."""
    sayers = {(said, mention.post.person) for mention in mentions for said in senses(mention)}
    clustered = clusters((*said, authors) for said, authors in Counter(said for said, _ in sayers).items())
    label_of = {sense: label for label in clustered for sense in label.senses}
    posts, by_author = defaultdict(set), defaultdict(Counter)
    for mention in mentions:
        for sense, _ in senses(mention):
            posts[label_of[sense]].add(mention.key)
            by_author[label_of[sense]][mention.post.person] += 1
    uses = {label: sum(min(count, 3) for count in own.values()) for label, own in by_author.items()}
    scale = sum(uses.values()) * len({mention.post.person for mention in mentions})
    tf_mf = {label: uses[label] * len(by_author[label]) / scale for label in uses}
    ranked = sorted(uses, key=lambda label: (-tf_mf[label], label.name, label.polarity))
    return [(label.name, posts[label], len(by_author[label]), tf_mf[label]) for label in ranked]


def weights(mentions):
    """The sum for each sentiment, over one day."""
    shared = [posts for _, posts, authors, _ in labels(mentions) if authors >= 2]
    scored = [mention for mention in mentions if mention.toward]
    posts_by, shares, sums = Counter(mention.post.person for mention in scored), 0, Counter()
    for mention in scored:
        rank = next((rank for rank, posts in enumerate(shared, 1) if mention.key in posts), math.inf)
        shares += (share := min(1, 2 / posts_by[mention.post.person]))
        sums[mention.label] += share * (1 + 1 / math.sqrt(rank))
    return [sums[label] * shares / (sums.total() or 1) for label in ("negative", "neutral", "positive")]


def aspects(mentions):
    """Each one's kind, posts and score, sorted."""
    verdicts = defaultdict(lambda: defaultdict(list))
    for mention in mentions:
        for kind, identity, _, polarity in judgements(mention):
            verdicts[kind, identity][mention.key].append(polarity == "positive")
    scored = sum(bool(mention.toward) for mention in mentions)
    return sorted(
        (kind, len(own), fmean(map(fmean, own.values())) + math.log10(max(scored / len(own), 1)))
        for (kind, _), own in verdicts.items()
    )
