"""The rows of each export, in an order that depends only on what is stored."""

from collections.abc import Iterable, Sequence

from goodword import views
from goodword.alerts.records import Alert
from goodword.errors import GoodwordError
from goodword.records import DeadLetter
from goodword.store.base import MentionQuery, Store


def export_rows(store: Store, what: str, only_brands: Sequence[str] = ()) -> Iterable[views.Row]:
    stored = store.brands()
    wanted = {name.casefold() for name in only_brands}
    brands = [brand for brand in stored if not wanted or brand.casefold() in wanted]
    if wanted and not brands:
        raise GoodwordError(
            f"no mention of {' or '.join(only_brands)} is stored; brands: {', '.join(stored)[:300]}"
        )
    one_brand = brands[0] if len(brands) == 1 else None

    rows: Iterable[views.Row]
    match what:
        case "mentions":
            rows = map(views.mention_row, store.mentions(MentionQuery(brand=one_brand)))
        case "brands":
            rows = (views.brand_row(brand, store.hours(brand)) for brand in brands)
        case "advocates":
            rows = views.advocate_rows(store, one_brand)
        case "alerts":
            rows = views.alert_rows(store, store.scan(Alert))
        case _:
            letters = map(views.dead_letter_row, store.scan(DeadLetter))
            return sorted(letters, key=lambda row: (row["source"], row["position"], row["raw"]))
    return (row for row in rows if not wanted or row["brand"].casefold() in wanted)
