"""The lines that `goodword analyze` prints."""

from collections.abc import Callable, Iterator, Sequence

from goodword.domain.posts import Post
from goodword.nlp.model import Model
from goodword.watchlist.watchlist import Watchlist


def analysis_lines(
    posts: Sequence[Post], post_at: Callable[[str], Post | None], watchlist: Watchlist, model: Model
) -> Iterator[dict[str, object]]:
    requests = [
        watchlist.request(post, post_at(post.parent_address) if post.parent_address else None)
        for post in posts
    ]
    for post, request, reading in zip(posts, requests, model.predict(requests), strict=True):
        toward = {brand: reading.brands.get(brand) for brand in request.without(reading.ruled_out).brands}
        yield {
            "id": post.id,
            "sentiment": reading.sentiment,
            "brands": [
                {"brand": brand, "label": found and found.label, "score": found and found.score}
                for brand, found in toward.items()
            ],
            "entities": reading.entities,
            "stance": {"label": reading.stance} if reading.stance else None,
            "emotion": reading.emotion,
            "complaint": reading.complaint,
            "recommends": reading.recommends,
            "opinions": reading.opinions,
            "aspects": reading.aspects,
            "relations": reading.relations,
        }
