"""The lines that `goodword analyze` prints."""

from collections.abc import Callable, Iterator, Sequence

from goodword.analysis.matching import Matcher, brands_of
from goodword.analysis.model import Model, Request
from goodword.records import Post


def analysis_lines(
    posts: Sequence[Post], post_at: Callable[[str], Post | None], matcher: Matcher, model: Model
) -> Iterator[dict[str, object]]:
    requests = []
    for post in posts:
        parent = post_at(post.parent_address) if post.parent_address else None
        brands = brands_of(post, matcher, matcher.owner(parent.author) if parent else None, any_declared=True)
        requests.append(Request(post.text, brands, parent.text if parent else None))

    for post, request, reading in zip(posts, requests, model.read(requests), strict=True):
        toward = {brand: reading.brands.get(brand) for brand in request.brands}
        yield {
            "id": post.id,
            "sentiment": reading.sentiment,
            "brands": [
                {"brand": brand, "label": found and found.label, "score": found and found.score}
                for brand, found in toward.items()
            ],
            "entities": reading.entities,
            "stance": {"label": reading.stance} if reading.stance else None,
            "aspects": reading.aspects,
        }
