"""Searching Wikidata and the Google Knowledge Graph for a name."""

import os
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import httpx

from goodword import __version__
from goodword.domain.errors import GoodwordError
from goodword.domain.links import Candidate
from goodword.domain.retry import backoff, retry_after_s
from goodword.nlp.subjects import aligned

GOOGLE_KEY = "GOODWORD_GOOGLE_KEY"
_ATTEMPTS = 5
_LONGEST_WAIT_S = 120
_CANDIDATES = 20
# Wikidata's search gives no class, so its description has to do.
_COMMERCIAL = re.compile(
    r"\b(compan(y|ies)|corporation|business|enterprise|brand|conglomerate|manufacturer|maker|producer|retailer"
    r"|chain|airline|carrier|bank|insurer|provider|operator|publisher|firm|subsidiary|product|service"
    r"|software|app|platform|device|model|smartphone|drink)s?\b",
    re.IGNORECASE,
)
_COMMERCIAL_TYPES = {"Organization", "Corporation", "Brand", "Product", "ProductModel", "SoftwareApplication"}
_NOT_AN_ITEM = re.compile(r"^Wikimedia |^scientific article")

Search = Callable[[httpx.Client, str], Iterator[Candidate]]


def open_client() -> httpx.Client:
    contact = os.environ.get("GOODWORD_CONTACT", "self-hosted brand monitor")
    if not (contact.isascii() and contact.isprintable()):
        raise GoodwordError("GOODWORD_CONTACT should be an e-mail address or a URL, on one line")
    agent = f"goodword/{__version__} ({contact}) httpx/{httpx.__version__}"
    return httpx.Client(headers={"User-Agent": agent}, timeout=20)


def _ask(client: httpx.Client, service: str, url: str, **parameters: str | int) -> dict[str, Any]:
    """No message quotes the request or the response, either of which may hold the key."""
    delays = backoff(1)
    for attempt in range(1, _ATTEMPTS + 1):
        wait_s = next(delays)
        try:
            response = client.get(url, params=parameters)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = f"can't be reached ({type(error).__name__})"
        else:
            reason = f"answered {response.status_code}"
            if response.status_code == httpx.codes.OK:
                body: dict[str, Any] = response.json()
                return body
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS and not response.is_server_error:
                break
            wait_s = retry_after_s(response.headers.get("retry-after", ""), time.time()) or wait_s
        if attempt == _ATTEMPTS or wait_s > _LONGEST_WAIT_S:
            break
        time.sleep(wait_s)
    raise GoodwordError(f"{service} {reason}. What it has answered is kept: run the command again later")


def _wikidata(client: httpx.Client, name: str) -> Iterator[Candidate]:
    url = os.environ.get("GOODWORD_WIKIDATA_URL", "https://www.wikidata.org/w/api.php")
    result = _ask(
        client,
        "Wikidata",
        url,
        action="wbsearchentities",
        format="json",
        language="en",
        search=name,
        limit=_CANDIDATES,
    )
    if "error" in result:
        raise GoodwordError(f"Wikidata refused to search for {name!r}: {result['error'].get('code')}")
    for item in result["search"]:
        description = item.get("description", "")
        if aligned(item["match"]["text"]) == aligned(name) and re.fullmatch(r"Q\d+", item["id"]):
            commercial = bool(_COMMERCIAL.search(description)) and not _NOT_AN_ITEM.match(description)
            yield Candidate(f"http://www.wikidata.org/entity/{item['id']}", description, commercial)


def _google(client: httpx.Client, name: str) -> Iterator[Candidate]:
    url = os.environ.get("GOODWORD_GOOGLE_URL", "https://kgsearch.googleapis.com/v1/entities:search")
    key = os.environ[GOOGLE_KEY].strip()
    result = _ask(client, "Google", url, key=key, query=name, languages="en", limit=_CANDIDATES)
    for item in (element["result"] for element in result.get("itemListElement", ())):
        if aligned(item.get("name", "")) == aligned(name) and re.fullmatch(
            r"kg:/[mg]/\w+", item["@id"], re.ASCII
        ):
            commercial = not _COMMERCIAL_TYPES.isdisjoint(item.get("@type", ()))
            yield Candidate(f"http://g.co/kg{item['@id'][3:]}", item.get("description", ""), commercial)


def searches() -> dict[str, Search]:
    return {"wikidata": _wikidata} | ({"google": _google} if os.environ.get(GOOGLE_KEY) else {})


def candidates(client: httpx.Client, service: str, name: str) -> tuple[Candidate, ...]:
    try:
        return tuple(searches()[service](client, name))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise GoodwordError(
            f"the answer from {service} about {name!r} is not in its documented form"
        ) from None
