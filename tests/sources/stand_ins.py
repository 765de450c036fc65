"""Local servers that speak each network's protocol, and made-up posts in its form."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from goodword.domain.clock import now_ms
from goodword.domain.times import iso

TOKEN = "only-for-this-test"
HANG_UP = object()


def encoded(value):
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, url = self.server.service, urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        self.body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "null")
        service.requests.append(self)
        status, headers, body = service.faults.pop(0) if service.faults else service.respond(url.path, self)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for piece in body if hasattr(body, "__next__") else [body]:
                self.wfile.write(encoded(piece).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Service:
    """A network's stand-in. Each connection gets the next of `scripts`, then idles unless that hangs up."""

    subscriptions = 0

    def __init__(self):
        self.scripts, self.faults, self.requests, self.connections, self.received = [], [], [], [], []
        self.closing = threading.Event()

    def script(self):
        return self.scripts.pop(0) if self.scripts else []

    def refusal(self, connection, request):
        return None

    def _handle_socket(self, socket):
        self.connections.append(socket.request.path)
        with suppress(ConnectionClosed):
            self.received += [json.loads(socket.recv()) for _ in range(self.subscriptions)]
            for message in self.script():
                if message is HANG_UP:
                    return
                socket.send(encoded(message))
            socket.recv()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.service = self
        self._sockets = serve(self._handle_socket, "127.0.0.1", 0, process_request=self.refusal)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self.socket_url = f"ws://127.0.0.1:{self._sockets.socket.getsockname()[1]}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        threading.Thread(target=self._sockets.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
        self._sockets.shutdown()


def jetstream_event(name, operation="create", record=None, did="did:plc:pat", collection="post", v2=False):
    commit = {"operation": operation, "collection": f"app.bsky.feed.{collection}", "rkey": name}
    commit |= {"record": {"createdAt": iso(now_ms() - 1000)} | record} if record else {}
    if v2:
        kind = "network.bsky.jetstream.subscribeEvents#commit"
        return {
            "$type": "message",
            "payload": {"$type": kind, "seq": 9001, "did": did, "time": iso(now_ms())} | commit,
        }
    return {"did": did, "time_us": 1000 * now_ms(), "kind": "commit", "commit": commit}


def jetstream_post(name, text, v2=False, did="did:plc:pat", **record):
    return jetstream_event(name, record={"text": text} | record, did=did, v2=v2)


class Bluesky(Service):
    OWN_POST = "at://did:plc:acme/app.bsky.feed.post/old"

    def settings(self, path="/subscribe", silence_s=60):
        return (
            f'[bluesky]\nurl = "{self.socket_url}{path}"\napi = "{self.url}"\nsilence_seconds = {silence_s}\n'
        )

    def refusal(self, connection, request):
        wanted = "collections" if "/xrpc/" in request.path else "wantedCollections"
        if (
            wanted not in dict(parse_qsl(urlsplit(request.path).query))
            or "Sec-WebSocket-Extensions" in request.headers
        ):
            return connection.respond(400, "InvalidRequest")
        return None

    def respond(self, path, request):
        known = {
            "acme.example": {"did": "did:plc:acme"},
            "did:plc:pat": {"handle": "pat.example", "followersCount": 80},
            self.OWN_POST: {"posts": [{"uri": self.OWN_POST, "record": {"text": "Our kettle is fast"}}]},
        }
        found = known.get(*request.query.values())
        return 200 if found else 400, {}, found or {"error": "InvalidRequest"}


def status(number, text, author="pat", **fields):
    account = {"id": author, "acct": author, "followers_count": 80}
    return {
        "id": str(number),
        "created_at": iso(now_ms()),
        "content": f"<p>{text}</p>",
        "account": account,
    } | fields


def mastodon_event(payload, event="update"):
    return {"stream": ["public"], "event": event, "payload": encoded(payload)}


class Mastodon(Service):
    subscriptions = 2

    def __init__(self):
        super().__init__()
        self.timelines, self.statuses = {}, {}

    def settings(self, silence_s=60):
        return f'[mastodon]\nserver = "{self.url}"\nsilence_seconds = {silence_s}\n'

    def refusal(self, connection, request):
        return (
            None if request.headers.get("Authorization") == f"Bearer {TOKEN}" else connection.respond(401, "")
        )

    def respond(self, path, request):
        name = path.rpartition("/")[2]
        if name == "instance":
            return 200, {}, {"configuration": {"urls": {"streaming": self.socket_url}}}
        if "/statuses/" in path:
            return 200, {}, self.statuses[name]
        if "min_id" not in request.query:
            return 200, {}, self.timelines.get(name, [])[-1:]
        later = [
            each for each in self.timelines.get(name, ()) if int(each["id"]) > int(request.query["min_id"])
        ]
        return 200, {}, later[: int(request.query["limit"])][::-1]


def x_line(number, text, includes=None, **fields):
    post = {"id": str(number), "text": text, "author_id": "7", "created_at": iso(now_ms())} | fields
    users = [{"id": "7", "username": "pat", "name": "Pat"}, {"id": "1", "username": "acme"}]
    return {"data": post, "includes": {"users": users} | (includes or {}), "matching_rules": []}


class X(Service):
    def __init__(self):
        super().__init__()
        self.rules = []

    def settings(self, dollars=25, silence_s=60):
        return f'[x]\napi = "{self.url}"\nmonthly_dollars = {dollars}\nsilence_seconds = {silence_s}\n'

    def _lines(self):
        for line in self.script():
            if line is HANG_UP:
                return
            yield encoded(line) + "\r\n"
        self.closing.wait()

    def respond(self, path, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, {"title": "Unauthorized"}
        if not path.endswith("/rules"):
            self.connections.append(request.path)
            return 200, {}, self._lines()
        change = request.body or {}
        self.rules = [
            rule for rule in self.rules if rule["id"] not in change.get("delete", {}).get("ids", ())
        ]
        self.rules += [rule | {"id": rule["value"]} for rule in change.get("add", ())]
        return 200, {}, {"data": self.rules} if self.rules else {"meta": {"result_count": 0}}


class Rss(Service):
    def __init__(self):
        super().__init__()
        self.items = []

    def respond(self, path, request):
        etag = f'"{len(self.items)}"'
        if request.headers["If-None-Match"] == etag:
            return 304, {}, ""
        items = "".join(f"<item>{item}</item>" for item in self.items)
        return 200, {"ETag": etag}, f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
