"""What posts are about: their aspects, emotions and sources, and the products that answer complaints."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast, get_args

from typing_extensions import TypedDict

from goodword.analytics.formulas.aspects import aspect_scores
from goodword.analytics.formulas.catalogue import Catalogue
from goodword.analytics.mentions import QuoteRow, quote_row
from goodword.analytics.selection import Selection
from goodword.nlp.own_opinions import complains
from goodword.nlp.subjects import Kind
from goodword.store.filters import Is


class AspectRow(TypedDict):
    brand: str
    aspect: str
    kind: Kind
    posts: int
    positive: int
    negative: int
    positive_share: float
    idf: float
    score: float


class EmotionRow(TypedDict):
    brand: str
    emotion: str
    posts: int
    share: float


class SourceRow(TypedDict):
    source: str
    posts: int


class ProductRow(TypedDict):
    name: str
    id: str | None
    url: str | None
    similarity: float


class MatchRow(QuoteRow):
    brand: str
    products: list[ProductRow]


def _aspect_rows(selection: Selection, kind: Kind | None, limit: int | None) -> list[AspectRow]:
    name, store, rows = selection.name, selection.store, []
    # With a filter, the text index counts quicker than a scan.
    is_scored = selection.filter & ~Is("label", "unscored")
    scored = store.count(is_scored) if selection.is_filtered else selection.counts()[selection.brand].scored
    for own in [kind] if kind else get_args(Kind):
        for each in aspect_scores(store.aggregate(selection.filter, [f"{own}_verdict"]), scored, limit):
            rows.append(
                cast(AspectRow, {"brand": name, "aspect": each.aspect, "kind": own, **each._asdict()})
            )
    return rows[:limit]


def aspect_rows(selection: Selection, kind: Kind | None = None, limit: int | None = None) -> list[AspectRow]:
    """Each brand's categories and then its terms, the most discussed first, up to `limit`."""
    return selection.of_each_brand(_aspect_rows, kind, limit)


def _commonest_first(rows: Iterable[Sequence[Any]]) -> list[Sequence[Any]]:
    return sorted(rows, key=lambda row: (-row[-1], row))


def emotion_rows(selection: Selection) -> Iterator[EmotionRow]:
    rows = _commonest_first(selection.store.aggregate(selection.filter, ["brand", "emotion"]))
    for each in selection.each_brand():
        own = {emotion: posts for brand, emotion, posts in rows if brand == each.brand}
        for emotion, posts in own.items():
            yield {
                "brand": each.name,
                "emotion": emotion,
                "posts": posts,
                "share": round(posts / sum(own.values()), 3),
            }


def source_rows(selection: Selection) -> list[SourceRow]:
    rows = _commonest_first(selection.store.aggregate(selection.filter, ["source"]))
    return [{"source": source, "posts": posts} for source, posts in rows]


def match_rows(selection: Selection, catalogue: Catalogue, max_read: int | None = None) -> Iterator[MatchRow]:
    """The complaints that some product answers, newest first."""
    negative = selection.store.mentions(selection.filter & Is("label", "negative"), "newest", max_read)
    for complaint in filter(complains, negative):
        if answers := catalogue.answers(complaint):
            yield {
                "brand": selection.view.brands.name(complaint.brand),
                **quote_row(complaint.post),
                "products": [
                    {
                        "name": product.name,
                        "id": product.id,
                        "url": product.url,
                        "similarity": round(cosine, 3),
                    }
                    for product, cosine in answers
                ],
            }
