"""The rows of `labels`, `aspects`, `emotions`, `sources` and `matches`."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import msgspec
from msgspec.structs import replace

from goodword.analytics.formulas.aspects import aspect_scores
from goodword.analytics.formulas.catalogue import Catalogue
from goodword.analytics.formulas.clusters import CognitiveLabel
from goodword.analytics.formulas.labels import rank_labels
from goodword.analytics.formulas.sheets import Sheet, sheet_of
from goodword.analytics.formulas.table import Table, gatherings, tables_of
from goodword.analytics.results import Row, quote_row
from goodword.analytics.rollups.questions import ASPECTS, LABELS, SUBJECTS
from goodword.analytics.rollups.view import SUMMARISED_ROWS, View
from goodword.analytics.selection import Selection
from goodword.nlp.own_opinions import complains
from goodword.nlp.subjects import Kind
from goodword.store.base import Store
from goodword.store.scratch import scratch_database

_MAX_WORDINGS = 5


def brand_labels(store: Store, one_brand: Selection) -> list[CognitiveLabel]:
    """Ranking takes two passes, and the sheets wait on the disk between them."""
    sheets = (sheet_of(each, "labels") for each in gatherings(one_brand.read(store, "person")))
    with scratch_database("CREATE TABLE sheets (body)") as scratch:
        scratch.executemany("INSERT INTO sheets VALUES (?)", zip(map(msgspec.json.encode, sheets)))
        return rank_labels(
            lambda: (
                Table([msgspec.json.decode(body, type=Sheet)], "labels")
                for (body,) in scratch.execute("SELECT body FROM sheets")
            )
        )


def label_row(brand: str, rank: int, label: CognitiveLabel) -> Row:
    return {
        "brand": brand,
        "rank": rank,
        "label": label.name,
        "sentiment": label.polarity,
        "tf_mf": float(f"{label.tf_mf:.3g}"),
        "posts": label.posts,
        "authors": label.authors,
        "wordings": label.wordings[:_MAX_WORDINGS],
        "examples": label.examples,
    }


def label_rows(store: Store, selection: Selection) -> Iterator[Row]:
    for brand in selection.brands_in(store):
        for rank, label in enumerate(brand_labels(store, selection.only(brand)), 1):
            yield label_row(brand, rank, label)


def rolled_label_rows(view: View, selection: Selection, limit: int) -> list[Row]:
    found = view.ask(LABELS, selection.brands_of(view), selection.times, limit)
    return [
        label_row(brand, rank, label)
        for brand, own in found.items()
        for rank, (label, _) in enumerate(own[:limit], 1)
    ]


def aspect_rows(store: Store, selection: Selection) -> Iterator[Row]:
    for brand in selection.brands_in(store):
        tables = tables_of(selection.only(brand).read(store, "oldest"), "aspects")
        for score in aspect_scores(tables, list(ASPECTS)):
            yield {"brand": brand, **score._asdict()}


def rolled_aspect_rows(view: View, selection: Selection, kind: Kind | None, limit: int) -> list[Row]:
    brands = selection.brands_of(view)
    by_kind = [
        view.ask(ASPECTS[each], brands, selection.times, limit) for each in ([kind] if kind else ASPECTS)
    ]
    return [
        {"brand": brand, **score._asdict()}
        for brand in brands
        for score in islice((score for found in by_kind for score in found[brand]), limit)
    ]


def emotion_rows(view: View, selection: Selection) -> list[Row]:
    found = view.ask(SUBJECTS["emotion"], selection.brands_of(view), selection.times, SUMMARISED_ROWS)
    return [
        {
            "brand": brand,
            "emotion": each.name,
            "posts": each.posts,
            "share": round(each.posts / sum(e.posts for e in own), 3),
        }
        for brand, own in found.items()
        for each in own
    ]


def source_rows(view: View, selection: Selection) -> list[Row]:
    posts = Counter[str]()
    for own in view.ask(
        SUBJECTS["source"], selection.brands_of(view), selection.times, SUMMARISED_ROWS
    ).values():
        posts.update({each.name: each.posts for each in own})
    return [{"source": source, "posts": count} for source, count in posts.most_common()]


def match_rows(
    store: Store, selection: Selection, catalogue: Catalogue, most_read: int | None = None
) -> Iterator[Row]:
    """The complaints that some product answers, newest first."""
    query = replace(selection.query("newest"), label="negative", limit=most_read)
    for complaint in filter(complains, store.mentions(query)):
        if answers := catalogue.answers(complaint):
            products = [
                {"name": product.name, "id": product.id, "url": product.url, "similarity": round(cosine, 3)}
                for product, cosine in answers
            ]
            yield {"brand": complaint.brand, **quote_row(complaint.post), "products": products}
