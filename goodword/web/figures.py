"""The routes that give figures for a brand and a period. FastAPI runs plain functions off the event loop."""

import io
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Response

from goodword.analytics.author import AuthorRow, author_row
from goodword.analytics.brands import OverviewRow, ScoreRow, overview_rows, score_rows
from goodword.analytics.catalogue_file import read_catalogue
from goodword.analytics.labels import LabelRow, label_rows
from goodword.analytics.neighbourhood import Neighbourhood, neighbourhood
from goodword.analytics.opinions import (
    AspectRow,
    EmotionRow,
    MatchRow,
    SourceRow,
    aspect_rows,
    emotion_rows,
    match_rows,
    source_rows,
)
from goodword.analytics.people import AdvocateRow, StancesRow, advocate_rows, stances_rows
from goodword.analytics.selection import MAX_DAYS
from goodword.analytics.timeline import Timeline, TooManyStepsError, timeline
from goodword.config import Config
from goodword.domain.scores import Standing
from goodword.exports.graph.formats import MEDIA_TYPES, write_graph
from goodword.exports.graph.triples import graph_triples
from goodword.nlp.subjects import Kind
from goodword.web.parameters import NOT_FOUND, Chosen, Limit, Viewed, one_brand

# It is made in memory, beside the monitor.
_MAX_MENTIONS_IN_A_GRAPH = 50_000
# Of the newest negative posts, lest a catalogue that answers none has all of them read.
_MAX_MATCHED = 1000

figures = APIRouter()


@figures.get("/timeline")
def brand_timeline(
    chosen: Chosen,
    minutes: Annotated[
        int | None, Query(ge=1, le=MAX_DAYS * 1440, description="1, 5, 15, or whole hours")
    ] = None,
) -> Timeline:
    """One brand's score and volume, step by step, with the expected band and its incidents."""
    if minutes and minutes not in (1, 5, 15) and minutes % 60:
        raise HTTPException(422, "`minutes` must be 1, 5, 15, or whole hours")
    try:
        return timeline(one_brand(chosen), minutes)
    except TooManyStepsError as error:
        raise HTTPException(422, str(error)) from error


@figures.get("/scores")
def scores(chosen: Chosen) -> list[ScoreRow]:
    """Each brand's image, what moved it, its net sentiment and its share of voice."""
    return list(score_rows(chosen))


@figures.get("/labels")
def labels(chosen: Chosen, limit: Limit = 50) -> list[LabelRow]:
    """Cognitive labels by rank, up to `limit` of each brand."""
    return list(label_rows(chosen, limit))


@figures.get("/aspects")
def aspects(chosen: Chosen, kind: Kind | None = None, limit: Limit = 50) -> list[AspectRow]:
    """Categories and then terms, the most discussed first, up to `limit` of each brand."""
    return list(aspect_rows(chosen, kind, limit))


@figures.get("/emotions")
def emotions(chosen: Chosen) -> list[EmotionRow]:
    """Each brand's emotions, the commonest first."""
    return list(emotion_rows(chosen))


@figures.get("/sources")
def sources(chosen: Chosen) -> list[SourceRow]:
    """The networks that the posts came from, the commonest first."""
    return source_rows(chosen)


@figures.get("/stances")
def stances(chosen: Chosen) -> list[StancesRow]:
    """The shares of replies that agree and disagree with a brand, for advocates and for the others."""
    return list(stances_rows(chosen))


@figures.get("/neighbourhood")
def brand_neighbourhood(chosen: Chosen) -> Neighbourhood:
    """The people, aspects and entities that are closest to one brand."""
    return neighbourhood(one_brand(chosen))


@figures.get("/advocates")
def advocates(chosen: Chosen, standing: Standing | None = None, limit: Limit = 50) -> list[AdvocateRow]:
    """Authors by their advocate score, best first, each with its parts."""
    return list(advocate_rows(chosen, standing, limit))


@figures.get("/detractors")
def detractors(chosen: Chosen, limit: Limit = 50) -> list[AdvocateRow]:
    """Detractors, worst first."""
    return list(advocate_rows(chosen, "detractor", limit))


@figures.get("/author", responses=NOT_FOUND)
def one_author(chosen: Chosen, author: Annotated[str, Query(min_length=1)], limit: Limit = 50) -> AuthorRow:
    """One author's score for each brand, and their newest conversations."""
    if author.strip() and (row := author_row(chosen, limit)):
        return row
    raise HTTPException(404, "no post by that author is stored")


def configured_routes(config: Config) -> APIRouter:
    router = APIRouter()
    catalogue = read_catalogue(config.catalogue) if config.catalogue else None

    @router.get("/brands")
    def brands(view: Viewed) -> list[OverviewRow]:
        """Every configured or mentioned brand, with its score, counts and trend."""
        return overview_rows(view, config)

    @router.get("/matches", responses=NOT_FOUND)
    def matches(chosen: Chosen, limit: Limit = 50) -> list[MatchRow]:
        """Complaints, newest first, with the products of the catalogue that answer them."""
        if not catalogue:
            raise HTTPException(404, "no catalogue is set")
        return list(islice(match_rows(chosen, catalogue, _MAX_MATCHED), limit))

    @router.get(
        "/graph",
        response_class=Response,
        responses={200: {"content": {each: {} for each in MEDIA_TYPES.values()}}},
    )
    def graph(chosen: Chosen, format: Literal["turtle", "jsonld", "graphml"] = "jsonld") -> Response:
        """The knowledge graph, as a download."""
        if chosen.store.count(chosen.filter) > _MAX_MENTIONS_IN_A_GRAPH:
            raise HTTPException(
                413,
                f"that is over {_MAX_MENTIONS_IN_A_GRAPH:,} mentions: use `goodword export graph`",
            )
        body = io.BytesIO()
        write_graph(graph_triples(config, chosen), format, body)
        return Response(
            body.getvalue(), media_type=MEDIA_TYPES[format], headers={"Content-Disposition": "attachment"}
        )

    return router
