"""`goodword watch` on stand-ins for Bluesky, Mastodon, a feed and an API client, with walls open.

It is killed at random for the first third of the run, and then left alone, so that a leak can show.
It fails if the books don't balance. X is left out, since it can't resume.
"""

import argparse
import asyncio
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from random import Random
from statistics import median_high
from tempfile import TemporaryDirectory

import httpx
import psutil
import uvicorn
from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from benchmarks.common import GOODWORD, MADE_UP_BRANDS, free_port, own_environment
from benchmarks.soak.ledger import Ledger
from benchmarks.soak.networks import Networks
from goodword.domain.batching import batched
from goodword.store.sqlite import SqliteStore

_STEP_S = 0.1
_LONGEST_LIFE_S = 30
_SETTLING_S = 120
_TENTHS, _SAMPLES_A_TENTH = 10, 21
_ROUTES = ("brands", "mentions", "alerts", "advocates?brand=Acme", "labels?brand=Acme")


class Soak:
    def __init__(self, folder: Path, args: argparse.Namespace) -> None:
        self._folder, self._args, self._random = folder, args, Random(args.seed)
        self._ledger = Ledger(Random(args.seed))
        self._networks = Networks(self._ledger)
        self._port, self._wall = free_port(), f"127.0.0.1:{free_port()}"
        self._http = httpx.AsyncClient(base_url=f"http://{self._wall}/api", timeout=60, trust_env=False)
        self._unacknowledged: list[dict[str, str]] = []
        self._heard = self._kills = 0
        self._faults: list[str] = []

    def _start(self) -> None:
        sources = ["bluesky", "mastodon", f"rss:http://127.0.0.1:{self._port}/feed.xml"]
        options = [
            *(f"--brand={brand}" for brand in MADE_UP_BRANDS),
            f"--port={self._wall.rpartition(':')[2]}",
        ]
        environment = own_environment({"GOODWORD_MASTODON_TOKEN": "made-up", "no_proxy": "127.0.0.1"})
        self._networks.sent = 0
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [GOODWORD, "watch", *sources, *options], cwd=self._folder, env=environment, stderr=log
            )

    def _post_to_api(self) -> None:
        text = self._ledger.text()
        self._unacknowledged.append({"network": "shop", "id": str(self._ledger.events), "text": text})

    async def _post(self) -> None:
        networks = self._networks
        outlets = [
            networks.post_to_bluesky,
            networks.post_to_mastodon,
            self._post_to_api,
            networks.post_to_feed,
        ]
        started_s = time.monotonic()
        while True:
            while self._ledger.events < self._args.rate * (time.monotonic() - started_s):
                self._random.choices(outlets, weights=(80, 14, 5.5, 0.5))[0]()
            await asyncio.sleep(_STEP_S)

    async def _push(self) -> None:
        """As a careful client does: again, until it is acknowledged, and then never."""
        while True:
            with suppress(httpx.HTTPError):
                if posts := self._unacknowledged[:100]:
                    (await self._http.post("/posts", json=posts)).raise_for_status()
                    del self._unacknowledged[: len(posts)]
                    self._networks.sent += len(posts)
            await asyncio.sleep(5 * _STEP_S)

    async def _listen(self, stalls: bool) -> None:
        while True:
            with suppress(OSError, WebSocketException):
                async with connect(f"ws://{self._wall}/ws", proxy=None, max_size=None) as live:
                    await asyncio.sleep(60 * stalls)
                    async for _ in live:
                        self._heard += 1
            await asyncio.sleep(1)

    async def _browse(self) -> None:
        while True:
            with suppress(httpx.TransportError):
                answer = await self._http.get(self._random.choice(_ROUTES))
                if answer.is_server_error:
                    self._faults.append(
                        f"{answer.url.path} answered {answer.status_code}: {answer.text[:200]}"
                    )
            await asyncio.sleep(5)

    def _check_alive(self) -> None:
        if self._process.poll() is not None:
            raise SystemExit(f"the monitor ended by itself:\n{(self._folder / 'log').read_text()[-2000:]}")

    async def _kill_at_random(self, seconds: float) -> None:
        ends_s = time.monotonic() + seconds
        while time.monotonic() < ends_s:
            await asyncio.sleep(self._random.uniform(0, min(_LONGEST_LIFE_S, seconds / 2)))
            self._check_alive()
            self._process.kill()
            self._process.wait()
            self._kills += 1
            await asyncio.sleep(self._random.uniform(_STEP_S, 3))
            self._start()

    async def _memory_mb(self, seconds: float) -> list[int]:
        """The median in each tenth of the time, without mapped files, which the kernel drops as it likes."""
        samples = []
        for _ in range(_TENTHS * _SAMPLES_A_TENTH):
            await asyncio.sleep(seconds / (_TENTHS * _SAMPLES_A_TENTH))
            self._check_alive()
            memory = psutil.Process(self._process.pid).memory_info()
            samples.append((memory.rss - getattr(memory, "shared", 0)) // 10**6)
        return [median_high(tenth) for tenth in batched(samples, _SAMPLES_A_TENTH)]

    def _audit(self) -> tuple[str, list[str]]:
        with SqliteStore(self._folder / "goodword-data") as store:
            return self._ledger.audit(store.mentions(), store.dead_letters.all())

    async def _stop(self) -> str:
        """Returns the last process's own account, which must match what it was sent."""
        deadline_s = time.monotonic() + _SETTLING_S
        while (self._unacknowledged or self._audit()[1]) and time.monotonic() < deadline_s:
            await asyncio.sleep(2)
        # Bluesky's source counts what it skips once a second, at the next frame. A real one always comes.
        await asyncio.sleep(2)
        self._networks.post_to_bluesky()
        await asyncio.sleep(5)
        self._process.terminate()
        await asyncio.to_thread(self._process.wait)
        log = (self._folder / "log").read_text()
        summary, read = re.findall(r"(([\d,]+) read: .*)", log)[-1]
        # What was on its way when a connection broke is sent again, and read only then.
        unbroken = "trying again" not in log[log.rindex("The wall is at") :]
        if unbroken and int(read.replace(",", "")) != self._networks.sent:
            self._faults.append(f"the last process was sent {self._networks.sent:,} rows, and read {read}")
        if "Traceback" in log:
            self._faults.append(log[log.index("Traceback") :][:3000])
        return f"{summary}{'' if unbroken else '; it lost a connection'}"

    async def run(self) -> None:
        (self._folder / "goodword.toml").write_text(self._networks.settings(self._port))
        server = uvicorn.Server(uvicorn.Config(self._networks.app, port=self._port, log_level="error"))
        serving = asyncio.create_task(server.serve())
        self._start()
        try:
            # A source that has never connected has nowhere to resume from.
            while self._networks.streams_open < 2:
                self._check_alive()
                await asyncio.sleep(_STEP_S)
            listeners = (self._listen(stalls=number == 0) for number in range(self._args.clients))
            posting, *others = map(
                asyncio.create_task, (self._post(), self._push(), self._browse(), *listeners)
            )
            await asyncio.sleep(3)
            await self._kill_at_random(60 * self._args.minutes / 3)
            memory_mb = await self._memory_mb(60 * self._args.minutes * 2 / 3)
            posting.cancel()
            summary = await self._stop()
            for task in others:
                task.cancel()
        finally:
            self._process.kill()
            server.should_exit = True
            await serving
        books, faults = self._audit()
        print(f"{self._kills} kills; {self._args.clients} websocket clients heard {self._heard:,} messages")
        print(f"Books: {books}\nThe last process: {summary}")
        print(f"Its memory in MB, in each tenth of its life: {', '.join(map(str, memory_mb))}")
        if faults := faults + self._faults:
            raise SystemExit("\n".join(faults))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=40, help="events a second; a quarter name a brand")
    parser.add_argument("--clients", type=int, default=10, help="on the websocket; one of them stalls")
    parser.add_argument("--seed", type=int, default=0)
    with TemporaryDirectory() as folder:
        asyncio.run(Soak(Path(folder), parser.parse_args()).run())


if __name__ == "__main__":
    main()
