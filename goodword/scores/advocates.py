"""The advocate score, from 0 to 100. Pure: one author's mentions of one brand go in."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

from goodword.analysis.cleaning import words
from goodword.records import Mention
from goodword.times import DAY_MS

HALF_LIFE_MS = 90 * DAY_MS
_STANCE_WEIGHT = 0.4
_STANCE_VALUES = {"entailment": 1, "neutral": 0, "contradiction": -1}
# Every author starts with this many neutral posts, so that one lucky post makes nobody an advocate.
_PRIOR_POSTS = 2
# Regular support counts for more than one burst.
_MOST_POSTS_A_DAY = 2


def advocate_score(mentions: Iterable[Mention], as_of_ms: int) -> int:
    """50 is indifferent. `mentions` come oldest first, and an author's copies of a post count once."""
    seen = set()
    support_by_day = defaultdict(list)
    for mention in mentions:
        if mention.toward and (wording := " ".join(words(mention.post.text))) not in seen:
            seen.add(wording)
            support = mention.toward.score
            if mention.stance:
                support += _STANCE_WEIGHT * (_STANCE_VALUES[mention.stance] - support)
            support_by_day[mention.time_ms // DAY_MS].append(support)

    net = weight = 0.0
    for day, supports in support_by_day.items():
        age_ms = max(as_of_ms // DAY_MS - day, 0) * DAY_MS
        day_weight = min(len(supports), _MOST_POSTS_A_DAY) * 0.5 ** (age_ms / HALF_LIFE_MS)
        net += day_weight * fmean(supports)
        weight += day_weight
    return round(50 * (1 + net / (weight + _PRIOR_POSTS)))
