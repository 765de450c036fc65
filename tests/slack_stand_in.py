"""A local stand-in for a Slack incoming webhook, which refuses what Slack's documents say Slack refuses."""

import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET_PATH = "/services/T000/B000/s3cr3tT0ken"


@dataclass
class Reply:
    status: int
    text: str = ""
    headers: dict = field(default_factory=dict)


class Receiver:
    """Takes any POST to `url`, and keeps its JSON in `messages`. Use it as a context manager.

    While `down` is true it hangs up without an answer. While `answering` is clear it keeps callers
    waiting. Replies put in `script` are given first, in order.
    """

    def __init__(self, down=False):
        self.down = down
        self.answering = threading.Event()
        self.answering.set()
        self.script = deque()
        self.messages = []
        # The headers and body of every attempt, taken or not.
        self.requests = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{SECRET_PATH}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, body):
        self.requests.append((headers, body))
        self.answering.wait()
        with self._lock:
            if self.down:
                return None
            if self.script:
                return self.script.popleft()
            if path != SECRET_PATH:
                return Reply(404, "no_service")
            return self.take(body)

    def take(self, body):
        self.messages.append(json.loads(body))
        return Reply(200, "ok")


class SlackStandIn(Receiver):
    """Notes in `violations` each message that broke the contract, or came within `pace_s` of the last."""

    def __init__(self, down=False, pace_s=1.0):
        super().__init__(down)
        self.violations = []
        self._pace_s = pace_s
        self._next_s = 0.0

    def take(self, body):
        if time.monotonic() < self._next_s:
            self.violations.append("rate_limited")
            return Reply(429, "rate_limited", {"Retry-After": "1"})
        try:
            error = contract_error(json.loads(body))
        except (ValueError, LookupError, TypeError, AttributeError):
            error = "invalid_payload"
        if error:
            self.violations.append(error)
            return Reply(400, error)
        self._next_s = time.monotonic() + self._pace_s
        return super().take(body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if reply := self.server.receiver.answer(self.path, self.headers, body):
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(reply.text.encode()), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.text.encode())

    def log_message(self, *_):
        pass


def _fits(text_object, length):
    text = text_object["text"]
    return text_object["type"] in ("plain_text", "mrkdwn") and 0 < len(text.encode("utf-16-le")) <= 2 * length


def _is_valid(block):
    if len(block.get("block_id", "")) > 255:
        return False
    if block["type"] == "header":
        return block["text"]["type"] == "plain_text" and _fits(block["text"], 150)
    if block["type"] == "context":
        return 0 < len(block["elements"]) <= 10 and all(_fits(each, 3000) for each in block["elements"])
    if block["type"] == "section":
        fields = block.get("fields", [])
        text_fits = _fits(block["text"], 3000) if "text" in block else bool(fields)
        return text_fits and len(fields) <= 10 and all(_fits(each, 2000) for each in fields)
    return block["type"] == "divider"


def contract_error(message):
    """Slack's word for what is wrong with a message, or None."""
    if not message.get("text"):
        return "no_text"
    if len(message["text"]) > 4000:
        return "invalid_payload"
    blocks = message.get("blocks", [])
    return None if len(blocks) <= 50 and all(map(_is_valid, blocks)) else "invalid_blocks"


def _text_objects(message):
    yield {"type": "mrkdwn", "text": message["text"]}
    for block in message.get("blocks", []):
        yield from filter(None, [block.get("text"), *block.get("fields", []), *block.get("elements", [])])


def text_of(message):
    return "\n".join(each["text"] for each in _text_objects(message))


def live_parts(message):
    """All that Slack might turn into a mention or a link."""
    found = []
    for each in _text_objects(message):
        found += re.findall(r"<([^>]*)>", each["text"])
        if each["type"] == "mrkdwn" and not each.get("verbatim"):
            found += re.findall(r"@\w+|\w+://\S+|\w+\.[a-z]{2,}", re.sub(r"<[^>]*>", "", each["text"]))
    return found
