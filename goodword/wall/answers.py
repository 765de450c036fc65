"""The routes that give the rows of `goodword export`, for a brand and a period."""

import io
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from msgspec.structs import replace

from goodword.answers.brands import brand_rows
from goodword.answers.mentions import selected_mentions
from goodword.answers.opinions import aspect_rows, label_rows, match_rows
from goodword.answers.people import advocate_rows, detractor_rows, stance_rows
from goodword.answers.selection import MOST_DAYS, Selection
from goodword.config import Config
from goodword.graph.formats import MEDIA_TYPES, write_graph
from goodword.graph.triples import graph_triples
from goodword.records import Label, Stance
from goodword.scores.advocates import Standing
from goodword.sources.catalogue import read_catalogue
from goodword.store.base import Store
from goodword.times import to_ms
from goodword.views import Row, mention_row
from goodword.wall.cache import AnswerCache

Limit = Annotated[int, Query(ge=1, le=1000)]


def _ms(moment: datetime | None) -> int | None:
    return None if moment is None else to_ms(moment.replace(tzinfo=moment.tzinfo or UTC))


def answer_routes(store: Store, config: Config) -> APIRouter:  # noqa: C901 (each route counts as a branch)
    router, cache = APIRouter(), AnswerCache()
    catalogue = read_catalogue(config.catalogue) if config.catalogue else None

    def period(
        brand: str | None = None,
        since: datetime | None = None,
        until: Annotated[datetime | None, Query(description="The first moment that is left out")] = None,
        days: Annotated[float | None, Query(gt=0, le=MOST_DAYS, description="In place of `since`")] = None,
    ) -> Selection:
        brands = None if brand is None else (brand,)
        return Selection(brands=brands, since_ms=_ms(since), until_ms=_ms(until)).last_days(store, days)

    Period = Annotated[Selection, Depends(period)]

    def of_each_brand(
        rows: Callable[[Store, Selection], Iterable[Row]], chosen: Selection, limit: int
    ) -> list[Row]:
        each = (islice(rows(store, chosen.only(brand)), limit) for brand in chosen.brands_in(store))
        return cache.rows((rows, chosen, limit), lambda: (row for own in each for row in own))

    @router.get("/mentions")
    def mentions(
        chosen: Period,
        label: Label | None = None,
        author: str | None = None,
        stance: Stance | None = None,
        says: Annotated[str | None, Query(description="A cognitive label")] = None,
        aspect: Annotated[str | None, Query(description="An aspect or a category")] = None,
        limit: Limit = 50,
    ) -> list[Row]:
        """Mentions, newest first. With the same brand and period, these are the posts behind any answer."""
        chosen = replace(chosen, label=label, author=author, stance=stance, says=says, aspect=aspect)
        return list(map(mention_row, selected_mentions(store, chosen, "newest", limit)))

    @router.get("/scores")
    def scores(chosen: Period) -> list[Row]:
        """Each brand's image, what moved it, its net sentiment and its share of voice."""
        return cache.rows((brand_rows, chosen), lambda: brand_rows(store, chosen))

    @router.get("/advocates")
    def advocates(
        chosen: Period, standing: Standing | None = None, author: str | None = None, limit: Limit = 50
    ) -> list[Row]:
        """Authors by their advocate score, best first, each with its parts."""
        chosen = replace(chosen, standing=standing, author=author)
        return cache.rows((advocate_rows, chosen, limit), lambda: advocate_rows(store, chosen, limit))

    @router.get("/detractors")
    def detractors(chosen: Period, limit: Limit = 50) -> list[Row]:
        """Worst first."""
        return cache.rows((detractor_rows, chosen, limit), lambda: detractor_rows(store, chosen, limit))

    @router.get("/stances")
    def stances(chosen: Period) -> list[Row]:
        """The shares of replies that agree and disagree with a brand, for advocates and for the others."""
        return cache.rows((stance_rows, chosen), lambda: stance_rows(store, chosen))

    @router.get("/labels")
    def labels(chosen: Period, limit: Limit = 50) -> list[Row]:
        """Cognitive labels by rank, up to `limit` of each brand."""
        return of_each_brand(label_rows, chosen, limit)

    @router.get("/aspects")
    def aspects(chosen: Period, limit: Limit = 50) -> list[Row]:
        """Categories and then aspects, the most discussed first, up to `limit` of each brand."""
        return of_each_brand(aspect_rows, chosen, limit)

    @router.get("/matches")
    def matches(chosen: Period, limit: Limit = 50) -> list[Row]:
        """Complaints, newest first, with the products of the catalogue that answer them."""
        if not catalogue:
            raise HTTPException(404, "no catalogue is set")
        return list(islice(match_rows(store, chosen, catalogue), limit))

    @router.get("/graph", response_class=Response)
    def graph(chosen: Period, format: Literal["turtle", "jsonld", "graphml"] = "jsonld") -> Response:
        """The knowledge graph."""
        body = io.BytesIO()
        write_graph(graph_triples(store, config, chosen), format, body)
        return Response(
            body.getvalue(), media_type=MEDIA_TYPES[format], headers={"Content-Disposition": "attachment"}
        )

    return router
