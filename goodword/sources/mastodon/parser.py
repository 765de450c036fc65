"""The parser of Mastodon's statuses and stream events."""

from urllib.parse import urlsplit

import msgspec

from goodword.sources.parsing import Json, Parser, deletion_row, paragraphs, text_of_html

_NETWORK = "mastodon"


def _name(account: Json) -> str:
    """Return an account as name@server. A server omits its own name, and others may have the same users."""
    name, host = str(account["acct"]), urlsplit(account.get("url") or "").hostname
    return f"{name}@{host}" if host and "@" not in name else name


def status_row(status: Json) -> Json:
    shown, account = status.get("reblog") or status, status["account"]
    mentioned = {each["id"]: _name(each) for each in shown.get("mentions", ())}
    named = mentioned | {account.get("id"): _name(account)}
    parent_author_id = status.get("in_reply_to_account_id")
    return {
        "network": _NETWORK,
        # Replies and deletions give only the server's own id, which means another post on another server.
        "id": status["id"],
        "global_id": status.get("uri"),
        "text": paragraphs(shown.get("spoiler_text"), text_of_html(shown["content"])),
        "created_at": status["created_at"],
        "edited_at": status.get("edited_at"),
        "author": _name(account),
        "author_name": account.get("display_name"),
        "followers": account.get("followers_count"),
        "reposts": shown.get("reblogs_count"),
        "url": status.get("url") or shown.get("url"),
        "reply_to": status.get("in_reply_to_id"),
        "reply_to_author": parent_author_id and named.get(parent_author_id),
        "repost_of": shown["id"] if shown is not status else None,
        "repost_of_author": _name(shown["account"]) if shown is not status else None,
        # The text shows a handle without its server.
        "accounts_named": list(mentioned.values()),
    }


class MastodonParser(Parser):
    def rows(self, value: Json) -> list[Json] | None:
        if "content" in value and isinstance(value.get("account"), dict):
            return [status_row(value)]
        if "event" in value and isinstance(value.get("stream"), list):
            if value["event"] in ("update", "status.update"):
                return [status_row(msgspec.json.decode(value["payload"]))]
            return [deletion_row(_NETWORK, value["payload"])] if value["event"] == "delete" else []
        return None
