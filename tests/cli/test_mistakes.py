"""Each mistake gets one clear line and a non-zero exit."""

import gzip
from pathlib import Path

import pytest

from tests.support import goodword

FILES = {
    "posts.csv": b"text\nAcme is fine\n",
    "empty.csv": b"",
    "header.csv": b"id,text\n",
    "numbers.csv": b"a,b\n1,2\n",
    "array.json": b'[{"text": "Acme"}, {"te',
    "dates.csv": b"text,date\n" + b"Acme,soon\n" * 30 + b"Acme,2026-01-01\n",
    "picture.png": bytes(range(256)) * 20,
    "cut.csv.gz": gzip.compress(b"text\n" + b"Acme\n" * 999)[:-20],
    "unknown.toml": b"[brands.Acme]\nterm = ['x']\n",
    "type.toml": b"[alerts]\nlateness_seconds = 'soon'\n",
    "broken.toml": b"[brands\n",
}
WATCH = "watch --once --brand Acme"


def complaint(arguments):
    result = goodword(*arguments.split(), check=False)
    assert (result.returncode != 0, result.stdout) == (True, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (f"{WATCH} missing.csv", "missing.csv is not a file"),
        (f"{WATCH} empty.csv", "holds no posts"),
        (f"{WATCH} header.csv", "holds no posts"),
        (f"{WATCH} numbers.csv", "--column text=NAME"),
        (f"{WATCH} dates.csv", "30 of 31 rows can't be read; line 2: 'soon'"),
        (f"{WATCH} array.json", "line 1: not valid JSON, or cut short"),
        (f"{WATCH} picture.png", "picture.png"),
        (f"{WATCH} cut.csv.gz", "cut.csv.gz is damaged"),
        (f"{WATCH} posts.csv --config unknown.toml", "brand Acme: Object contains unknown field `term`"),
        (f"{WATCH} posts.csv --config type.toml", "alerts.lateness_seconds"),
        (f"{WATCH} posts.csv --config broken.toml", "line 1"),
        (f"{WATCH} posts.csv --config missing.toml", "missing.toml"),
        (f"{WATCH} posts.csv --brand =x", "NAME=TERM"),
        (f"{WATCH} posts.csv --speed 0", "above 0"),
        (f"{WATCH} posts.csv --port 99999", "port"),
        (f"{WATCH} posts.csv --column words=text", "FIELD=NAME"),
        (f"{WATCH} posts.csv --data posts.csv", "posts.csv"),
        (f"{WATCH} posts.csv --model ./nowhere", "not a usable model folder"),
        (f"{WATCH} bluesky", "never ends"),
        (f"{WATCH} rss:feed.xml", "rss:https://"),
        ("watch x --brand Acme", "GOODWORD_X_TOKEN"),
        ("watch mastodon --brand Acme", "GOODWORD_MASTODON_SERVER"),
        ("watch bluesky", "--brand NAME"),
        ("watch posts.csv --once", "--brand NAME"),
        ("analyze posts.csv --encoding klingon", "not an encoding"),
        ("export brands", "nothing is stored"),
        ("export everything", "invalid choice"),
        ("demo --port 99999", "port"),
    ],
)
def test_a_mistake_is_named(arguments, says):
    for name, content in FILES.items():
        Path(name).write_bytes(content)
    assert says in complaint(arguments)
