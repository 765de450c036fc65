"""The parser of Reddit's dumps and Amazon's reviews, which come only as files."""

from goodword.sources.parsing import Json, Parser, paragraphs


def _reddit_row(item: Json) -> Json:
    is_comment, link = "body" in item, item.get("permalink")
    return {
        "network": "reddit",
        # A submission and a comment can have the same id, so a submission keeps its prefix.
        "id": item["id"] if is_comment else f"t3_{item['id']}",
        "text": item["body"] if is_comment else paragraphs(item["title"], item.get("selftext")),
        "created_at": item["created_utc"],
        # The oldest dumps say only true or false.
        "edited_at": None if isinstance(item.get("edited"), bool) else item.get("edited") or None,
        "author": None if item.get("author") == "[deleted]" else item.get("author"),
        "reply_to": str(item.get("parent_id") or "").removeprefix("t1_"),
        "url": link and (link if link.startswith("http") else f"https://www.reddit.com{link}"),
    }


class ReviewParser(Parser):
    def rows(self, value: Json) -> list[Json] | None:
        if {"subreddit", "created_utc", "id"} <= value.keys() and ("body" in value or "title" in value):
            return [_reddit_row(value)]
        if "asin" in value and "reviewerID" in value:
            return [{**value, "reviewText": value.get("reviewText") or value.get("summary")}]
        return None
