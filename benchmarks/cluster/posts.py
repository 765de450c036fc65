"""Any number of distinct posts, made from the airline tweets."""

import json
from collections.abc import Iterator
from itertools import count

from benchmarks.common import AIRLINE_TWEETS, AIRLINES, DATASETS
from goodword.config.brands import parse_brand_option
from goodword.training.datasets.files import read_table

TERMS = dict(parse_brand_option(option.removeprefix("--brand=")) for option in AIRLINES)
BRAND_TABLES = "".join(f'[brands."{name}"]\nterms = {json.dumps(terms)}\n' for name, terms in TERMS.items())


def tweets() -> list[dict[str, str]]:
    return list(read_table(DATASETS / AIRLINE_TWEETS))


def endless_posts() -> Iterator[dict[str, str]]:
    """Each pass through the tweets has new ids and new authors. They have no times."""
    rows = tweets()
    for lap in count():
        for number, row in enumerate(rows):
            yield {"id": f"{lap}-{number}", "text": row["text"], "author": f"{row['name']}-{lap}"}
