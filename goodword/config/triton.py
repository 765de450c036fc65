"""The `[triton]` table."""

from typing import Annotated

from msgspec import Meta

from goodword.config.tls import Tls

# `max_batch_size` in the served model's config.pbtxt: Triton refuses a request that holds more.
MAX_REQUEST_POSTS = 256


class Triton(Tls, frozen=True, kw_only=True):
    # The gRPC endpoint, as host:port. Without one, the model runs in this process.
    address: str | None = None
    # The limit for one request, its wait in the server's queue included.
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30
    # How long to go on retrying after a failure that may pass.
    retry_seconds: Annotated[float, Meta(ge=0)] = 60
    request_posts: Annotated[int, Meta(ge=1, le=MAX_REQUEST_POSTS)] = MAX_REQUEST_POSTS
    request_bytes: Annotated[int, Meta(ge=1)] = 64 * 1024
    requests_in_flight: Annotated[int, Meta(ge=1)] = 4
