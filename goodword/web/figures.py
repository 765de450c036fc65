"""The routes that give figures for a brand and a period. FastAPI runs plain functions off the event loop."""

import io
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response
from msgspec.structs import replace

from goodword.analytics.author import author_row
from goodword.analytics.brands import rolled_brand_rows
from goodword.analytics.catalogue_file import read_catalogue
from goodword.analytics.formulas.advocates import Standing
from goodword.analytics.neighbourhood import neighbourhood
from goodword.analytics.opinions import (
    emotion_rows,
    match_rows,
    rolled_aspect_rows,
    rolled_label_rows,
    source_rows,
)
from goodword.analytics.people import rolled_advocate_rows, rolled_stance_rows
from goodword.analytics.results import Row
from goodword.analytics.selection import MAX_DAYS
from goodword.analytics.timeline import TooManyStepsError, timeline
from goodword.config import Config
from goodword.exports.graph.formats import MEDIA_TYPES, write_graph
from goodword.exports.graph.triples import graph_triples
from goodword.nlp.subjects import Kind
from goodword.web import schemas
from goodword.web.overview import brand_overviews
from goodword.web.parameters import Limit, Period, Viewed, only_brand

# It is made in memory, beside the monitor.
_MAX_MENTIONS_IN_A_GRAPH = 50_000
# Of the newest negative posts, lest a catalogue that answers none has all of them read.
_MAX_MATCHED = 1000

figures = APIRouter()


@figures.get("/timeline", response_model=schemas.Timeline)
def brand_timeline(
    view: Viewed,
    chosen: Period,
    minutes: Annotated[
        int | None, Query(ge=1, le=MAX_DAYS * 1440, description="1, 5, 15, or whole hours")
    ] = None,
) -> Row:
    """One brand's score and volume, step by step, with the expected band and its incidents."""
    if minutes and minutes not in (1, 5, 15) and minutes % 60:
        raise HTTPException(422, "`minutes` must be 1, 5, 15, or whole hours")
    try:
        return timeline(view, only_brand(chosen), chosen.times, minutes)
    except TooManyStepsError as error:
        raise HTTPException(422, str(error)) from error


@figures.get("/scores", response_model=list[schemas.BrandScore])
def scores(view: Viewed, chosen: Period) -> list[Row]:
    """Each brand's image, what moved it, its net sentiment and its share of voice."""
    return rolled_brand_rows(view, chosen)


@figures.get("/labels", response_model=list[schemas.CognitiveLabel])
def labels(view: Viewed, chosen: Period, limit: Limit = 50) -> list[Row]:
    """Cognitive labels by rank, up to `limit` of each brand."""
    return rolled_label_rows(view, chosen, limit)


@figures.get("/aspects", response_model=list[schemas.Aspect])
def aspects(view: Viewed, chosen: Period, kind: Kind | None = None, limit: Limit = 50) -> list[Row]:
    """Categories and then terms, the most discussed first, up to `limit` of each brand."""
    return rolled_aspect_rows(view, chosen, kind, limit)


@figures.get("/emotions", response_model=list[schemas.Emotion])
def emotions(view: Viewed, chosen: Period) -> list[Row]:
    """Each brand's, the commonest first."""
    return emotion_rows(view, chosen)


@figures.get("/sources", response_model=list[schemas.SourceCount])
def sources(view: Viewed, chosen: Period) -> list[Row]:
    """The networks that the posts came from, the commonest first."""
    return source_rows(view, chosen)


@figures.get("/stances", response_model=list[schemas.Stances])
def stances(view: Viewed, chosen: Period) -> list[Row]:
    """The shares of replies that agree and disagree with a brand, for advocates and for the others."""
    return rolled_stance_rows(view, chosen)


@figures.get("/neighbourhood", response_model=schemas.Neighbourhood)
def brand_neighbourhood(view: Viewed, chosen: Period) -> Row:
    """The people, aspects and entities that are closest to one brand."""
    return neighbourhood(view, chosen, only_brand(chosen))


@figures.get("/advocates", response_model=list[schemas.Advocate])
def advocates(
    view: Viewed,
    chosen: Period,
    standing: Standing | None = None,
    author: str | None = None,
    limit: Limit = 50,
) -> list[Row]:
    """Authors by their advocate score, best first, each with its parts."""
    return rolled_advocate_rows(view, replace(chosen, standing=standing, author=author), limit)


@figures.get("/detractors", response_model=list[schemas.Advocate])
def detractors(view: Viewed, chosen: Period, limit: Limit = 50) -> list[Row]:
    """Worst first."""
    return rolled_advocate_rows(view, replace(chosen, standing="detractor"), limit)


@figures.get("/author", response_model=schemas.Author, responses={404: {"model": schemas.Error}})
def one_author(
    view: Viewed, chosen: Period, author: Annotated[str, Query(min_length=1)], limit: Limit = 50
) -> Row:
    """Their score for each brand, and their newest conversations."""
    if row := author_row(view.store, replace(chosen, author=author), limit):
        return row
    raise HTTPException(404, "no post by that author is stored")


def configured_routes(config: Config) -> APIRouter:
    router = APIRouter()
    catalogue = read_catalogue(config.catalogue) if config.catalogue else None

    @router.get("/brands", response_model=list[schemas.BrandOverview])
    def brands(view: Viewed) -> list[Row]:
        """Every configured or mentioned brand, with its score, counts and trend."""
        return brand_overviews(view, config)

    @router.get("/matches", response_model=list[schemas.Match], responses={404: {"model": schemas.Error}})
    def matches(view: Viewed, chosen: Period, limit: Limit = 50) -> list[Row]:
        """Complaints, newest first, with the products of the catalogue that answer them."""
        if not catalogue:
            raise HTTPException(404, "no catalogue is set")
        return list(islice(match_rows(view.store, chosen, catalogue, _MAX_MATCHED), limit))

    @router.get(
        "/graph",
        response_class=Response,
        responses={200: {"content": {each: {} for each in MEDIA_TYPES.values()}}},
    )
    def graph(
        view: Viewed, chosen: Period, format: Literal["turtle", "jsonld", "graphml"] = "jsonld"
    ) -> Response:
        """The knowledge graph, as a download."""
        if view.store.count(chosen.query("oldest")) > _MAX_MENTIONS_IN_A_GRAPH:
            raise HTTPException(
                413,
                f"that is over {_MAX_MENTIONS_IN_A_GRAPH:,} mentions: use `goodword export graph`",
            )
        body = io.BytesIO()
        write_graph(graph_triples(view.store, config, chosen), format, body)
        return Response(
            body.getvalue(), media_type=MEDIA_TYPES[format], headers={"Content-Disposition": "attachment"}
        )

    return router
