"""What the benchmarks share: the data sets and the installed command."""

import os
import socket
import sys
from pathlib import Path

DATASETS = Path(os.environ.get("GOODWORD_DATASETS", Path(__file__).resolve().parents[2] / "shared/data"))
AIRLINE_TWEETS = "airline_sentiment/Tweets.csv"
GOODWORD = str(Path(sys.executable).with_name("goodword"))
AIRLINES = [
    f"--brand={brand}"
    for brand in (
        "United=@united",
        "US Airways=@USAirways",
        "American Airlines=@AmericanAir",
        "Southwest=@SouthwestAir",
        "JetBlue=@JetBlue",
        "Virgin America=@VirginAmerica",
    )
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
