"""Runs each brand's detector over the stored mentions, and stores what it finds."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby

import msgspec
from msgspec.structs import replace
from prometheus_client import Counter

from goodword.config import Config
from goodword.detection.brand_detector import BrandDetector, DetectionEvent, Grown, HourlyForecast, Rules
from goodword.detection.notable import NotableRules
from goodword.detection.people import WINDOW_MS, People
from goodword.domain.alerts import Alert, Change, DetectorState, Forecast, Notice, forecast_key
from goodword.domain.mentions import Mention
from goodword.domain.times import DAY_MS, HOUR_MS, MINUTE_MS, floor_ms
from goodword.incidents.life_cycle import updated_alert
from goodword.store.base import Store
from goodword.store.filters import Is, Period

ALERT_CHANGES = Counter("goodword_alert_changes", "Alerts opened, escalated and resolved", ["kind", "state"])

# News that is older than this when it is found comes from a replay.
FRESH_MS = 2 * HOUR_MS
_RELEARNED_MS = 28 * DAY_MS
# So many stored mentions that a detector never saw are an archive, and not stragglers.
_MIN_ARCHIVE_MENTIONS = 50


class DetectionService:
    """Detects incidents. All its state is in the store, so one process at a time can take a brand over."""

    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
        # Each is good only while the store shows the brand closed up to the time that it is kept with.
        self._people: dict[str, tuple[int, People]] = {}
        self.alerts_opened = 0

    def advance(self, brands: Collection[str], until_ms: int, now_ms: int) -> list[Alert]:
        """Close the minutes before `until_ms`, whose mentions must be stored. Returns each alert's updates.

        A mention that is stored for a closed minute changes scores and raises nothing. After a failure or
        a crash, the same call gives the same alerts under the same keys.
        """
        until_ms = floor_ms(until_ms, MINUTE_MS)
        states = self._store.detector_states.get(brands)
        updates: list[tuple[Alert, bool]] = []
        advanced = []
        forecasts: list[Forecast] = []
        for brand in brands:
            stored_state = states.get(brand)
            closed_ms = stored_state.time_ms if stored_state else 0
            if closed_ms < until_ms:
                detector = (
                    msgspec.json.decode(stored_state.state, type=BrandDetector)
                    if stored_state
                    else BrandDetector()
                )
                if stored_state and stored_state.learning:
                    self._learn_any_archive(brand, detector, closed_ms)
                seen = self._close(brand, detector, closed_ms, until_ms)
                updates += self._updates(
                    brand, [each for each in seen if not isinstance(each, HourlyForecast)]
                )
                forecasts += self._forecasts(
                    brand, [each for each in seen if isinstance(each, HourlyForecast)]
                )
                state = msgspec.json.encode(detector).decode()
                advanced.append(
                    DetectorState(
                        key=brand, time_ms=until_ms, learning=detector.detectors.learning, state=state
                    )
                )
        changes = [alert for alert, changed in updates if changed]
        notices = [_notice(alert, now_ms) for alert in changes if self._is_news(alert, now_ms)]
        self._store.write(
            [*{alert.key: alert for alert, _ in updates}.values(), *notices, *forecasts, *advanced]
        )
        for alert in changes:
            ALERT_CHANGES.labels(alert.kind, alert.state).inc()
            self.alerts_opened += alert.state == "open"
        return [alert for alert, _ in updates]

    def _close(
        self, brand: str, detector: BrandDetector, since_ms: int, until_ms: int, learning: bool = False
    ) -> list[DetectionEvent | HourlyForecast]:
        kept_ms, people = self._people.pop(brand, (None, People()))
        if kept_ms != since_ms:
            people = People()
            for mention in self._store.mentions(Is("brand", brand) & Period(since_ms - WINDOW_MS, since_ms)):
                if mention.post.dated:
                    people.admit(mention)
        settings = self._config.brand(self._config.brand_name(brand))
        rules = Rules(brand, settings.sensitivity, NotableRules(settings, self._config.alerts))
        mentions = self._store.mentions(Is("brand", brand) & Period(since_ms, until_ms))
        mentions = _as_they_came(mentions, detector, learning)
        events = list(detector.advance(mentions, since_ms, until_ms, people, rules))
        self._people[brand] = until_ms, people
        return events

    def _learn_any_archive(self, brand: str, detector: BrandDetector, closed_ms: int) -> None:
        """Take the baseline from older posts that were imported since, raising nothing for them."""
        stored = self._store.count(Is("brand", brand) & Period(until_ms=floor_ms(closed_ms, HOUR_MS)))
        if stored >= detector.mentions_seen + _MIN_ARCHIVE_MENTIONS and not detector.open_incidents:
            learner = BrandDetector()
            self._close(brand, learner, closed_ms - _RELEARNED_MS, closed_ms, learning=True)
            detector.detectors, detector.model = learner.detectors, learner.model
            detector.last_post_minute_ms = learner.last_post_minute_ms
            detector.mentions_seen = max(stored, learner.mentions_seen)

    def _updates(self, brand: str, events: list[DetectionEvent]) -> Iterable[tuple[Alert, bool]]:
        """Each with whether its state changed."""
        latest = self._store.alerts.get({event.alert_key for event in events}) if events else {}
        for event in events:
            if alert := updated_alert(self._store, brand, event, latest.get(event.alert_key)):
                latest[alert.key] = alert
                yield alert, not isinstance(event, Grown)

    def _forecasts(self, brand: str, foreseen: list[HourlyForecast]) -> Iterable[Forecast]:
        for day_ms, own in groupby(foreseen, lambda each: floor_ms(each.hour_ms, DAY_MS)):
            key = forecast_key(brand, day_ms)
            earlier = self._store.forecasts.one(key)
            yield Forecast(
                key=key, time_ms=day_ms, brand=brand, hours=(earlier.hours if earlier else {}) | dict(own)
            )

    def _is_news(self, alert: Alert, now_ms: int) -> bool:
        if alert.kind == "notable_post" and alert.state == "resolved":
            return False
        return self._config.alerts.page_on_replay or now_ms - alert.updated_ms < FRESH_MS


def _as_they_came(mentions: Iterable[Mention], detector: BrandDetector, learning: bool) -> Iterator[Mention]:
    """Hide what `reprocess` did: a mention that it added is no news, and its model is not the monitor's."""
    for mention in mentions:
        if learning or mention.reprocessed != "added":
            yield replace(mention, model=detector.model or mention.model) if mention.reprocessed else mention


def _notice(alert: Alert, now_ms: int) -> Notice:
    change: Change = "opened" if alert.state == "open" else alert.state
    # The outbox is read in time order, and a replay finds all three changes at once.
    order = ("opened", "escalated", "resolved").index(change)
    return Notice(key=f"{alert.key}:{change}", time_ms=now_ms - 2 + order, change=change, alert=alert)
