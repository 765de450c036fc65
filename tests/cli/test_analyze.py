import pytest

from tests.support import goodword, json_lines, write_posts


def test_each_post_gets_a_line_in_input_order_and_nothing_is_stored(tmp_path):
    posts = [
        {"id": "3", "text": "No it is not, mine broke on day one", "reply_to": "1"},
        {"id": "2", "text": "I love sunshine"},
        {"id": "2", "text": "I love sunshine"},
        {"id": "4", "text": ""},
        {"id": "5", "text": "Dreadful seats", "brand": "Globex"},
        {"id": "1", "text": "The Acme kettle is built to last", "author": "acme"},
    ]
    path = write_posts(tmp_path / "posts.jsonl", posts)
    reply, sunny, repeat, empty, review, own = json_lines(
        goodword("analyze", path, "--brand", "Acme=@acme").stdout
    )

    assert (reply["id"], reply["stance"], reply["brands"][0]["brand"]) == (
        "3",
        {"label": "contradiction"},
        "Acme",
    )
    assert (sunny["sentiment"]["label"], sunny["brands"], sunny["stance"]) == ("positive", [], None)
    assert repeat == sunny
    assert empty["sentiment"] is None
    assert (review["brands"][0]["brand"], review["brands"][0]["label"]) == ("Globex", "negative")
    assert {"text": "Acme", "type": "organization", "start": 4, "end": 8} in own["entities"]
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("pipe", ["-", "/dev/stdin"])
def test_a_bad_row_in_a_pipe_is_reported_and_the_rest_go_on(pipe):
    result = goodword("analyze", pipe, input='{"text": "fine"}\n{oops\n{"text": "also fine"}\n')
    assert len(json_lines(result.stdout)) == 2
    assert "line 2: not a JSON object" in result.stderr
