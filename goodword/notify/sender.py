"""Makes one attempt to post a notification. No error or log line from here holds the URL."""

import logging
import re
import ssl
import time
from contextlib import suppress
from contextvars import ContextVar
from datetime import tzinfo
from functools import cache, partial

import httpx

from goodword.domain.retry import retry_after_s
from goodword.notify.notification import Notification
from goodword.notify.routing import Destination

TIMEOUT_S = 10
_HEADERS = {"content-type": "application/json", "user-agent": "Goodword", "accept-encoding": "identity"}

# httpx logs every URL that it requests. Other users of it keep their logs.
_sending = ContextVar("sending", default=False)
for _name in ("httpx", "httpcore.connection", "httpcore.http11", "httpcore.proxy", "httpcore.socks"):
    logging.getLogger(_name).addFilter(lambda _: not _sending.get())


class RefusedError(Exception):
    """The destination will never take this message."""


class TryLaterError(Exception):
    def __init__(self, reason: str, retry_after_s: float = 0) -> None:
        super().__init__(reason)
        self.retry_after_s = retry_after_s


def send(destination: Destination, notification: Notification, zone: tzinfo) -> None:
    """Post the notification, or raise RefusedError or TryLaterError."""
    body, extra_headers = destination.channel.encode(notification, zone)
    headers = _HEADERS | extra_headers
    token = _sending.set(True)
    try:
        with httpx.Client(verify=_tls(), timeout=TIMEOUT_S, follow_redirects=False) as client:
            # As a hook, the check comes before httpx so much as parses the target of a redirect.
            client.event_hooks["response"].append(partial(_raise_for_status, url=destination.url))
            # Streamed, so that the body of a success is never read.
            client.send(
                client.build_request("POST", destination.url, content=body, headers=headers), stream=True
            )
    except (RefusedError, TryLaterError):
        raise
    except Exception as error:  # Not only httpx's own: a bad proxy setting is no reason to drop an alert.
        raise TryLaterError(_describe(error)) from None
    finally:
        _sending.reset(token)


@cache
def _tls() -> ssl.SSLContext:
    """Build the TLS context once, as loading the certificates costs more than sending a message."""
    return httpx.create_ssl_context()


def _describe(error: BaseException) -> str:
    """Name the root cause's type alone, as the text of an error may quote the URL."""
    root = error
    while cause := root.__cause__ or root.__context__:
        root = cause
    return f"no answer ({type(root).__name__})"


def _raise_for_status(response: httpx.Response, url: str) -> None:
    if response.is_success:
        return
    status = response.status_code
    reason = f"HTTP {status}"
    if 300 <= status < 400:
        raise RefusedError(f"{reason}, a redirect, which is never followed")
    # Slack explains itself in one word. Any other body may echo the URL, or have no end.
    with suppress(httpx.HTTPError):
        word = next(response.iter_raw(), b"").strip().decode("ascii", "replace")
        if re.fullmatch(r"[a-z_]{1,50}", word) and word not in url:
            reason += f" {word}"
    if status in (408, 429) or status >= 500:
        raise TryLaterError(reason, retry_after_s(response.headers.get("retry-after", ""), time.time()))
    raise RefusedError(reason)
