"""Reads URLs and secrets from the environment. No error from here quotes a value."""

import os
import re

from goodword.domain.errors import GoodwordError


def read_secret(variable: str) -> str:
    if secret := os.environ.get(variable, "").strip():
        return secret
    raise GoodwordError(f"delivery needs the environment variable {variable}, which is not set")


def read_url(variable: str) -> str:
    import httpx  # Slow to import, and a monitor with no destination never needs it.

    text = read_secret(variable)
    try:
        url = httpx.URL(text)
        plain_host = re.fullmatch(rb"[\w.:-]+", url.raw_host)
        usable = url.scheme in ("http", "https") and plain_host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        usable = False
    # Outside the handler, as the parser's error may quote the URL.
    if not usable:
        raise GoodwordError(
            f"the environment variable {variable} should hold a URL that starts with https://"
        )
    return text
