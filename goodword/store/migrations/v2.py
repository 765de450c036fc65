"""Version 2 keeps what people did on the mention itself, and has no roll-ups."""

import json
from collections.abc import Callable, Iterable

from goodword.domain.identities import account
from goodword.domain.records import Json

_WITH_PARENT = 2**24
_ROLL_UPS = ("changes", "ledgers", "sheets", "summaries", "summarised", "turns", "weeks")
# The collections that are gone. The answers go last, since the corrections are joined with them.
RETIRED = (*_ROLL_UPS, "corrections", "answers")
# The replies among the answers are found from the premises. A lease is taken afresh.
_DROPPED = (*RETIRED, "claims")
# The new fields of each collection, from its old body.
_ADDED: dict[str, Callable[[Json], Json]] = {
    "erasures": lambda body: {"account_digest": body["key"]},
    "withdrawals": lambda body: {"version": body["versions"][-1]},
    "watches": lambda body: {"state": json.dumps(_renamed(json.loads(body["state"])))},
    "clocks": lambda body: {"watermarks": body["ticks"]},
    "scores": lambda body: {"counts": body["hour"][1:5]},
    "advocates": lambda body: {"network": "*", "account": body["person"]},
    "forecasts": lambda body: {"brand": body["group"]},
    "lookups": lambda body: {"name": body["group"]},
    "receipts": lambda body: {"thread": body["group"]},
}
_SIGNS = {"negative": -1.0, "neutral": 0.0, "positive": 1.0}
_DETECTOR_KEYS = {
    "story_raised_ms": "notable_raised_ms", "new_voices_a_post": "people_per_post",
    "posts_heard": "posts_averaged", "foreseen_hour": "forecast_hour",
    "mood": "negative_rate", "first_lesson": "warm_up", "people_an_hour": "people_per_hour",
    "mood_variance": "rate_variance", "slide": "drift", "surprises": "outliers", "lag": "bias",
    "watched_ms": "warm_up_ms", "mood_excess": "rate_excess", "mood_information": "rate_information",
    "pace_observed": "volume_observed", "pace_expected": "volume_expected", "lately": "recent",
    "troubled_ms": "last_anomalous_ms", "loud_ms": "last_anomalous_ms", "gauges": "windows",
    "watched_today_ms": "observed_today_ms", "watched_until_ms": "observed_until_ms",
}  # fmt: skip


def _renamed(state: Json) -> Json:
    # The keys of `story_raised_ms` are data.
    return {
        _DETECTOR_KEYS.get(key, key): _renamed(value)
        if type(value) is dict and key != "story_raised_ms"
        else value
        for key, value in state.items()
    }


class ToVersion2:
    def __init__(self, read: Callable[[str], Iterable[Json]]) -> None:
        self._verdicts = {each["key"]: (each["verdict"], each["updated_ms"]) for each in read("corrections")}
        self._handled = {each["key"]: each for each in read("answers") if not each["premise"]}
        self._met: set[str] = set()

    def __call__(self, collection: str, body: Json) -> tuple[str, Json] | None:
        if collection == "mentions":
            if body["key"] in self._verdicts:
                self._met.add(body["key"])
            return collection, self._mention(body)
        if collection == "corrections":
            # Its copy is for a mention that is absent, as one not about its brand was. After a restart others
            # come too, and the store refuses them for their lower revision.
            return None if body["key"] in self._met else ("mentions", self._mention(body["mention"]))
        added = _ADDED[collection](body) if collection in _ADDED else {}
        return None if collection in _DROPPED else (collection, body | added)

    def message(self, body: Json) -> Json:
        if body.get("type") == "forget":
            # A name used to mean everyone who had it.
            body["author"] = f"*:{body['author']}"
        body["mentions"] = list(map(self._mention, body.get("mentions", ())))
        for each in body.get("removed", ()):
            each["account"] = account(each["post"].get("author") or "")
        return body

    def _mention(self, body: Json) -> Json:
        body["with_parent"] = body.get("revision", 0) >= _WITH_PARENT
        was_corrected = body.pop("corrected", False)
        own = (body["toward"]["label"], 1) if was_corrected else (None, 0)
        body["correction"], body["corrected_ms"] = self._verdicts.get(body["key"], own)
        if was_corrected:
            body["toward"] = body.pop("uncorrected", None)
        if (label := body["correction"]) in _SIGNS:
            body["uncorrected"], body["toward"] = body["toward"], {"label": label, "score": _SIGNS[label]}
        if mark := self._handled.get(body["key"]):
            body["handled"], body["handled_ms"] = mark["handled"], mark["updated_ms"]
        return body
