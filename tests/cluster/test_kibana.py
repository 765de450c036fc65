"""Kibana can't run in the tests, so what its objects and docs/kibana.md ask is put to the real indices."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
from elasticsearch import Elasticsearch as Client

from goodword.config.elasticsearch import Elasticsearch as Settings
from goodword.domain.alerts import Explanation
from goodword.domain.mentions import Entity
from goodword.domain.times import HOUR_MS
from goodword.pipeline.scores import ScoreWriter
from goodword.store.elastic import ElasticStore
from infra.kibana.importer import saved_objects
from infra.services import Elasticsearch
from tests.store.samples import START_MS, alert, mention

Json = dict[str, Any]

PREFIX = "dashboards"
PAGE = (Path(__file__).parents[2] / "docs/kibana.md").read_text(encoding="utf-8")
OBJECTS = {each["id"]: each for each in saved_objects(PREFIX)}
# How a row of each index is told from the others.
NAMED_BY = {"mentions": "author", "alerts": "key", "scores": "image_score", "advocates": "author"}

MENTIONS = [
    mention(1, 0, author="Lee", label="negative", text="They LOST my parcel", aspects=("delivery",)),
    mention(2, 1, author="Star", label="negative", followers=50_000, stance="contradiction"),
    mention(3, HOUR_MS, author="Pat", aspects=("price",), entities=(Entity("Bolt", "organization", 0, 4),)),
    mention(4, HOUR_MS + 1, author="@pat", text="my parcel was not lost", followers=50_000),
    mention(5, HOUR_MS + 2, author="Ola", label=None),
    mention(6, 2, brand="Bolt", author="Kim", label="negative"),
]
EXCLUDED = mention(7, 3, author="Off", label="negative", text="lost my parcel", correction="irrelevant")
ALERTS = [
    alert("now", 2, severity="critical", state="escalated"),
    alert("mild", 1, kind="volume_surge"),
    alert("over", 0, severity="critical", state="resolved", explanation=Explanation(aspects=("delivery",))),
]


@pytest.fixture(scope="module")
def client(elasticsearch: Elasticsearch) -> Iterator[Client]:
    with ElasticStore(Settings(url=elasticsearch.address, prefix=PREFIX)) as store:
        store.write([*MENTIONS, EXCLUDED, *ALERTS], [mention("deleted", label="negative")])
        ScoreWriter(store).rebuild()
    with Client(elasticsearch.address) as client:
        client.indices.refresh(index=f"{PREFIX}-*")
        yield client
        client.indices.delete(index=[f"{PREFIX}-{collection}" for collection in NAMED_BY])


def from_kql(kql: str) -> Json:
    """The KQL that we use is Lucene's syntax but for its comparisons."""
    return {"query_string": {"query": re.sub(r" ([<>]=?) ", r":\1", kql) or "*:*"}}


def assert_mapped(client: Client, index: str, kql: str, fields: list[str]) -> None:
    mapped = client.indices.get_mapping(index=index)[index]["mappings"]["properties"]
    assert {*re.findall(r"(\w+)(?::| [<>])", kql), *fields} <= mapped.keys()


def rows(client: Client, index: str, kql: str, sort: list[Json]) -> list[object]:
    hits = client.search(index=index, query=from_kql(kql), sort=sort)["hits"]["hits"]
    return [hit["_source"][NAMED_BY[index.removeprefix(f"{PREFIX}-")]] for hit in hits]


def of_type(type_: str) -> Iterator[tuple[str, Json, str]]:
    """The name, attributes and index of each such object."""
    for id_, each in OBJECTS.items():
        if each["type"] == type_:
            view = OBJECTS[each["references"][0]["id"]] if each["references"] else each
            yield id_.removeprefix("goodword-"), each["attributes"], view["attributes"]["title"]


def test_data_views(client: Client) -> None:
    for _, view, index in of_type("index-pattern"):
        assert_mapped(
            client,
            index,
            "",
            [hidden["value"].removesuffix(".*") for hidden in json.loads(view["sourceFilters"])],
        )
        if time_field := view.get("timeFieldName"):
            assert client.field_caps(index=index, fields=time_field)["fields"][time_field].keys() == {"date"}
            since = {"range": {time_field: {"gte": "2026-09-04T00:00:00Z", "lt": "2026-09-05T00:00:00Z"}}}
            assert client.count(index=index, query=since)["count"]


def test_saved_searches(client: Client) -> None:
    found = {}
    for name, search, index in of_type("search"):
        kql = json.loads(search["kibanaSavedObjectMeta"]["searchSourceJSON"])["query"]["query"]
        assert_mapped(client, index, kql, search["columns"])
        found[name] = rows(client, index, kql, [{field: order} for field, order in search["sort"]])
    assert found == {
        "negative-mentions": ["Kim", "Star", "Lee"],
        "loud-critics": ["Star"],
        "disagreement": ["Star"],
        "open-alerts": ["now", "mild"],
        "best-advocates": ["@pat"],
    }


def aggregation(columns: list[Json]) -> Json:
    """A chart's columns, each nested in the one before."""
    column, *inner = columns
    field = {"field": column["sourceField"]}
    match column["operationType"]:
        case "count":
            return {}
        case "average":
            return {"by": {"avg": field}}
        case "terms":
            return {"by": {"terms": field, "aggs": aggregation(inner)}}
        case "date_histogram":
            return {"by": {"date_histogram": {**field, "fixed_interval": "1h"}, "aggs": aggregation(inner)}}
    raise AssertionError(f"no equivalent of {column['operationType']}")


def plotted(bucket: Json) -> object:
    if "by" not in bucket:
        return bucket["doc_count"]
    by = bucket["by"]
    return by["value"] if "value" in by else {inner["key"]: plotted(inner) for inner in by["buckets"]}


def test_charts(client: Client) -> None:
    found = {}
    for name, lens, index in of_type("lens"):
        kql = lens["state"]["query"]["query"]
        (layer,) = lens["state"]["datasourceStates"]["formBased"]["layers"].values()
        columns = [layer["columns"][id_] for id_ in layer["columnOrder"]]
        assert_mapped(
            client, index, kql, [c["sourceField"] for c in columns if c["operationType"] != "count"]
        )
        answer = client.search(index=index, query=from_kql(kql), size=0, aggs=aggregation(columns))
        found[name] = plotted(answer["aggregations"])
    first, second = START_MS, START_MS + HOUR_MS
    assert found == {
        "image-score": {"Acme": {first: 357, second: 500}, "Bolt": {first: 417}},
        "sentiment": {"negative": {first: 3}, "positive": {second: 2}},
        "share-of-voice": {"negative": {"Acme": 2, "Bolt": 1}, "positive": {"Acme": 2}},
        "complaints": {"delivery": 1},
        "entities": {"Bolt": 1},
    }


def test_documented_discover_queries(client: Client) -> None:
    found = {}
    for question, collection, kql in re.findall(r"^\| (.+\?) \| (\w+) \| `(.+)` \|$", PAGE, re.MULTILINE):
        assert_mapped(client, f"{PREFIX}-{collection}", kql, [])
        found[question] = rows(client, f"{PREFIX}-{collection}", kql, [{"@timestamp": "asc"}])
    assert found == {
        "What is said against one brand?": ["Lee", "Star"],
        "Who uses a phrase?": ["Lee"],
        "What are the angriest posts about delivery?": ["Lee"],
        "Which critics have reach?": ["Star"],
        "Who disputes the brand's own posts?": ["Star"],
        "Where is a rival named too?": ["Pat"],
        "What did one person say?": ["Pat", "@pat"],
        "What could not be scored?": ["Ola"],
        "What needs attention now?": ["now"],
        "Which spikes were about delivery?": ["over"],
        "When was the image below neutral?": [357],
        "Who are the regular advocates?": ["@pat"],
    }


def test_documented_dev_tools_queries(client: Client) -> None:
    voice, aspects, latest = (
        client.search(index=f"{PREFIX}-{collection}", body=json.loads(body))
        for collection, body in re.findall(r"GET goodword-(\w+)/_search\n([^`]+)", PAGE)
    )

    def means(buckets: list[Json]) -> list[tuple[str, int, float]]:
        return [(each["key"], each["doc_count"], round(each["mean"]["value"], 2)) for each in buckets]

    assert means(voice["aggregations"]["brands"]["buckets"]) == [("Acme", 5, 0.05), ("Bolt", 1, -0.8)]
    assert means(aspects["aggregations"]["aspects"]["buckets"]) == [("delivery", 1, -0.8), ("price", 1, 0.9)]
    assert [hit["_source"] for hit in latest["hits"]["hits"]] == [
        {"brand": "Acme", "image_score": 500},
        {"brand": "Bolt", "image_score": 417},
    ]
