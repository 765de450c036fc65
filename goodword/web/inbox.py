"""`POST /api/posts`: a source for whatever has no other."""

import io
from collections.abc import Callable

from fastapi import APIRouter, HTTPException, Request
from starlette.concurrency import run_in_threadpool
from typing_extensions import TypedDict

from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.sources.batch import Batch
from goodword.sources.files.reader import ReadOptions, parse_lines
from goodword.web.parameters import Error

MAX_REQUEST_BYTES = 5_000_000
MAX_REQUEST_POSTS = 5000
_NAME = "POST /api/posts"
_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"example": {"text": "Acme lost my parcel"}}},
    }
}


class Rejection(TypedDict):
    line: int
    reason: str


class InboxReceipt(TypedDict):
    accepted: int
    skipped: int
    rejected: list[Rejection]


def _batch(body: bytes) -> Batch:
    try:
        text = body.decode("utf-8-sig")
        if not text.lstrip().startswith(("{", "[")):
            raise GoodwordError("send a JSON object, an array of them, or JSON Lines")
        inputs = list(parse_lines(io.StringIO(text, newline="\n"), _NAME, ReadOptions(live=True)))
    except (GoodwordError, UnicodeError) as error:
        raise HTTPException(422, str(error)) from error
    if len(inputs) > MAX_REQUEST_POSTS:
        raise HTTPException(413, f"send at most {MAX_REQUEST_POSTS:,} posts at a time")
    posts, letters = (
        [each for each in inputs if isinstance(each, Post)],
        [each for each in inputs if isinstance(each, DeadLetter)],
    )
    if letters and not posts:
        raise HTTPException(422, f"line {letters[0].position}: {letters[0].reason}")
    return Batch(posts, letters, skipped={"not a post": inputs.count(None)})


def inbox_routes(accept: Callable[[Batch], None]) -> APIRouter:
    """`accept` returns once the batch is durable."""
    router = APIRouter()

    def take(body: bytes) -> InboxReceipt:
        accept(batch := _batch(body))
        rejected = [Rejection(line=letter.position, reason=letter.reason) for letter in batch.dead_letters]
        return {"accepted": len(batch.posts), "skipped": batch.skipped["not a post"], "rejected": rejected}

    @router.post(
        "/posts",
        status_code=202,
        responses={413: {"model": Error}},
        openapi_extra=_BODY,
    )
    async def posts(request: Request) -> InboxReceipt:
        """One post, an array of them, or JSON Lines. Once it has answered, they can't be lost."""
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                raise HTTPException(413, f"a request can have at most {MAX_REQUEST_BYTES:,} bytes")
        return await run_in_threadpool(take, bytes(body))

    return router
