import pytest

from goodword.config import Config
from goodword.domain.errors import GoodwordError
from goodword.domain.sources import Cursor
from streams.cursors import open_cursors


def test_feeds_share_a_folder_but_never_a_network():
    with open_cursors(Config(), ["x"]) as first, open_cursors(Config(), ["bluesky"]):
        first.save([Cursor(key="x", time_ms=0, value="17")])
        with pytest.raises(GoodwordError, match="another feed is reading x"), open_cursors(Config(), ["x"]):
            pass
    with open_cursors(Config(), ["x", "bluesky"]) as later:
        assert later.at_start == {"x": "17"}
