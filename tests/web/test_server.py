import socket
import threading

import pytest
from websockets.exceptions import ConnectionClosed

from goodword.config import Config, load_config
from goodword.config.wall import Wall as WallSettings
from goodword.domain.errors import GoodwordError
from goodword.web.server import Wall
from tests.support import made_up_mention
from tests.web.helpers import listen, receive, request


def test_a_port_in_use_is_one_clear_line(start_wall):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(GoodwordError, match=r"in use.*--port"),
    ):
        start_wall(port=taken.getsockname()[1])


def test_leaving_closes_clients_and_frees_the_port(store, start_wall):
    wall = Wall(store, Config(wall=WallSettings(port=0)), print, print)
    wall.publish([made_up_mention(1)])
    wall.__enter__()
    with listen(wall) as websocket:
        wall.__exit__()
        with pytest.raises(ConnectionClosed):
            receive(websocket, "mentions")
    wall.publish([made_up_mention(2)])
    assert "wall" not in [thread.name for thread in threading.enumerate()]
    assert request(start_wall(port=int(wall.url.rpartition(":")[2])), "/healthz").status_code == 200


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("port", 65536),
        ("port", -1),
        ("host", ""),
        ("host", "localhost:80"),
        ("allowed_hosts", ["https://wall"]),
        ("public_url", "wall.example.com"),
        ("public_url", "ftp://wall.example.com"),
        ("public_url", "https://wall.example.com:port"),
        ("public_url", "https://wall.example.com/#/"),
        ("public_url", "https://pat:secret@wall.example.com"),
    ],
)
def test_a_bad_setting_is_refused(name, value):
    with pytest.raises(GoodwordError, match="`wall"):
        load_config(overrides={f"wall.{name}": value})
