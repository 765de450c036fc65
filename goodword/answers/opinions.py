"""The rows of `labels`, `aspects` and `matches`."""

from collections.abc import Iterator

from goodword.answers.selection import Selection
from goodword.scores.aspects import aspect_scores
from goodword.scores.catalogue import Catalogue
from goodword.scores.labels import CognitiveLabel, rank_labels
from goodword.scores.opinions import complains
from goodword.store.base import Store
from goodword.views import Row, quote_row

_MOST_WORDINGS = 5


def brand_labels(store: Store, one_brand: Selection) -> list[CognitiveLabel]:
    return rank_labels(lambda: one_brand.read(store, "person"))


def label_rows(store: Store, selection: Selection) -> Iterator[Row]:
    for brand in selection.brands_in(store):
        for rank, label in enumerate(brand_labels(store, selection.only(brand)), 1):
            yield {
                "brand": brand,
                "rank": rank,
                "label": label.name,
                "sentiment": label.polarity,
                "tf_mf": float(f"{label.tf_mf:.3g}"),
                "posts": label.posts,
                "authors": label.authors,
                "wordings": label.wordings[:_MOST_WORDINGS],
                "examples": label.examples,
            }


def aspect_rows(store: Store, selection: Selection) -> Iterator[Row]:
    for brand in selection.brands_in(store):
        for score in aspect_scores(selection.only(brand).read(store, "oldest")):
            yield {"brand": brand, **score._asdict()}


def match_rows(store: Store, selection: Selection, catalogue: Catalogue) -> Iterator[Row]:
    """The complaints that some product answers, newest first."""
    for complaint in filter(complains, selection.read(store, "newest")):
        if answers := catalogue.answers(complaint):
            products = [
                {"name": product.name, "id": product.id, "url": product.url, "similarity": round(cosine, 3)}
                for product, cosine in answers
            ]
            yield {"brand": complaint.brand, **quote_row(complaint), "products": products}
