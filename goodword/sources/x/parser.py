"""The parser of X's JSON: API v1.1, v2's pages and stream lines, flattened v2, and compliance events."""

import re

from goodword.sources.parsing import Json, Parser, deletion_row

_REPOST_PREFIX = re.compile(r"RT @\w+: ")
_EDIT_HISTORY = ("edit_history_tweet_ids", "edit_history_post_ids")
_REFERENCES = ("referenced_tweets", "referenced_posts")
_V2_KEYS = (*_EDIT_HISTORY, *_REFERENCES, "public_metrics")


def _first_of(value: Json, *names: str) -> Json:
    """Return the first of these fields that is set. X's guides say "tweet" where its schema says "post"."""
    return next((value[name] for name in names if value.get(name)), {})


def _reposted(own_text: str, original_text: str | None) -> str:
    prefix = _REPOST_PREFIX.match(own_text)
    return (prefix[0] if prefix else "") + original_text if original_text else own_text


def _v1_text(post: Json) -> str:
    text: str = post.get("extended_tweet", {}).get("full_text") or post.get("full_text") or post["text"]
    return text


def _v1_row(post: Json) -> Json:
    user, original = post["user"], post.get("retweeted_status")
    return {
        "network": "x",
        "id": post["id_str"],
        "text": _reposted(_v1_text(post), original and _v1_text(original)),
        "created_at": post["created_at"],
        "author": user.get("screen_name") or user.get("id_str"),
        "author_name": user.get("name"),
        "followers": user.get("followers_count"),
        "reposts": post.get("retweet_count"),
        "reply_to": post.get("in_reply_to_status_id_str"),
        "reply_to_author": post.get("in_reply_to_screen_name"),
        "repost_of": original and original["id_str"],
    }


def _v2_text(post: Json) -> str | None:
    return _first_of(post, "note_tweet", "note_post").get("text") or post.get("text")


def included_posts(page: Json) -> list[Json]:
    return list(_first_of(page.get("includes", {}), "tweets", "posts"))  # type: ignore[arg-type]


def v2_rows(posts: list[Json], page: Json) -> list[Json]:
    users = {user["id"]: user for user in page.get("includes", {}).get("users", ())}
    included = {post["id"]: post for post in included_posts(page)}
    return [_v2_row(post, users, included) for post in posts]


def _v2_row(post: Json, users: Json, included: Json) -> Json:
    listed: list[Json] = list(_first_of(post, *_REFERENCES))  # type: ignore[arg-type]
    references = {each["type"]: included.get(each["id"], {}) | each for each in listed}
    original, parent = _first_of(references, "retweeted", "reposted"), references.get("replied_to", {})
    author = post.get("author") or users.get(post.get("author_id", ""), {})
    parent_author_id = post.get("in_reply_to_user_id") or parent.get("author_id", "")
    parent_author = post.get("in_reply_to_user") or users.get(parent_author_id, {})
    # Each edit has a new id, and the first names the post.
    history = list(_first_of(post, *_EDIT_HISTORY)) or [post["id"]]
    metrics, text = post.get("public_metrics", {}), _v2_text(post)
    return {
        "network": "x",
        "id": history[0],
        "edit": history.index(post["id"]),
        "text": text and _reposted(text, _v2_text(original)),
        **({"created_at": post["created_at"]} if "created_at" in post else {}),
        "author": author.get("username") or post.get("author_id"),
        "author_name": author.get("name"),
        "followers": author.get("public_metrics", {}).get("followers_count"),
        "reposts": metrics.get("retweet_count", metrics.get("repost_count")),
        "reply_to": next(iter(_first_of(parent, *_EDIT_HISTORY)), parent.get("id")),
        "reply_to_author": parent_author.get("username"),
        "repost_of": original.get("id"),
    }


def _is_v2(post: object) -> bool:
    return isinstance(post, dict) and "text" in post and any(key in post for key in _V2_KEYS)


class XParser(Parser):
    def rows(self, value: Json) -> list[Json] | None:
        if "id_str" in value and isinstance(value.get("user"), dict):
            return [_v1_row(value)]
        if _is_v2(value):
            return v2_rows([value], {})
        if data := value.get("data"):
            posts = data if isinstance(data, list) else [data]
            if _is_v2(posts[0]) or "includes" in value or "matching_rules" in value:
                return v2_rows(posts, value)
        elif "meta" in value and "result_count" in value["meta"]:
            return []
        if value.get("action") == "delete" and "reason" in value:
            return [deletion_row("x", value["id"])]
        if isinstance(value.get("delete"), dict):
            return [deletion_row("x", value["delete"]["status"]["id_str"])]
        return [] if value.keys() <= {"limit", "errors"} and value else None
