"""Tests of each network's JSON, whole documents, workbooks and plain text. The posts are made up."""

import json
import sys
import zipfile
from datetime import datetime

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.domain.times import iso
from goodword.sources.files import documents
from goodword.sources.files.reader import ReadOptions, parse_lines, read_file
from tests.sources.stand_ins import jetstream_post, status, x_line

WHEN = "2026-09-01T12:00:00Z"
ROWS = [{"id": str(n), "text": f'Café “{n}” ] }}, "x"', "created_at": WHEN} for n in range(3)]


def parsed(*values):
    return list(parse_lines(map(json.dumps, values), "posts.jsonl", ReadOptions()))


def read(path):
    return list(read_file(path, ReadOptions()))


def test_a_repost_and_a_long_post_on_x_are_read_whole():
    v1 = {"id_str": "2", "created_at": WHEN, "user": {"screen_name": "sam"}, "text": "RT @pat: I used to…"}
    v1["retweeted_status"] = {
        "id_str": "1",
        "text": "I used to…",
        "extended_tweet": {"full_text": "I used to love Acme"},
    }
    values = [v1]
    for word in ("tweet", "post"):
        original = {"id": "1", "text": "I used to…", f"note_{word}": {"text": "I used to love Acme"}}
        references = {f"referenced_{word}s": [{"type": "retweeted", "id": "1"}]}
        values.append(x_line(2, "RT @pat: I used to…", {f"{word}s": [original]}, **references))
    values.append(values[-1]["data"] | {"referenced_posts": [{"type": "retweeted"} | original]})
    assert {(post.key, post.text, post.repost_of) for post in parsed(*values)} == {
        ("x:2", "RT @pat: I used to love Acme", "1")
    }


def test_an_edit_on_x_is_a_version_of_the_first_post():
    (post,) = parsed(x_line(9, "Acme", edit_history_tweet_ids=["7", "8", "9"]))
    assert (post.key, post.version, post.author, post.author_name) == ("x:7", 2, "pat", "Pat")


def test_mastodons_html_becomes_text():
    html = 'Slow &amp; <b>ru</b>de</p><p><a href="x">#<span>acme</span></a><br><span class="invisible">https://</span>a.example'
    boost = status(2, "", author="sam", reblog=status(1, html, spoiler_text="Rant"))
    (post,) = parsed(boost)
    assert (post.text, post.author, post.repost_of) == (
        "Rant\nSlow & rude\n#acme\nhttps://a.example",
        "sam",
        "1",
    )


def test_blueskys_facets_count_bytes_and_its_times_are_capped():
    def link(start, end):
        feature = {"$type": "app.bsky.richtext.facet#link", "uri": "https://acme.example/long/page"}
        return {"index": {"byteStart": start, "byteEnd": end}, "features": [feature]}

    event = jetstream_post(
        "1",
        "☕ é acme.example/lo... and this",
        facets=[link(7, 25), link(30, 34)],
        createdAt="2999-01-01T00:00:00Z",
    )
    (post,) = parsed(event)
    assert post.text == "☕ é https://acme.example/long/page and this"
    assert (post.time_ms, post.dated) == (event["time_us"] // 1000, True)


def test_reddit_amazon_and_nested_authors():
    reddit = {"subreddit": "kettles", "created_utc": 1788264000, "id": "a", "author": "[deleted]"}
    thread, comment, review, other = parsed(
        reddit | {"title": "Acme?", "selftext": "Any good", "permalink": "/r/kettles/a"},
        reddit | {"body": "No", "parent_id": "t3_a"},
        {"asin": "B0", "reviewerID": "A1", "summary": "Five Stars", "unixReviewTime": 1788264000},
        {"text": "Hi", "user": {"username": "pat", "name": "Pat"}},
    )
    assert (thread.text, thread.author, comment.parent_address) == ("Acme?\nAny good", None, thread.address)
    assert (thread.key != comment.key, review.text, iso(review.time_ms)) == (True, "Five Stars", WHEN)
    assert (other.author, other.author_name) == ("pat", "Pat")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2, ensure_ascii=False),
        json.dumps({"message": "OK", "posts": ROWS}, indent=1),
        json.dumps([row | {"comments": [{"text": "No"}], "mentions": ["pat"]} for row in ROWS]),
        json.dumps({"data": {"children": [{"data": row} for row in ROWS]}}),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
        json.dumps([row | {"padding": "x" * 1_000_000} for row in ROWS]),
        json.dumps({"padding": "x" * 3_000_000, "posts": ROWS}),
    ],
    ids=len,
)
def test_a_json_document_gives_what_json_lines_give(text, tmp_path):
    (tmp_path / "posts.json").write_text(text, "utf-8-sig")
    assert read(tmp_path / "posts.json") == parsed(*ROWS)


@given(st.integers(1, 40))
def test_a_document_can_be_cut_anywhere_and_keeps_its_lines(size):
    text = json.dumps([*ROWS, {"text": None, "n": -1.5e10, "t": True}], indent=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "_MIN_READ", 1)
        values = list(
            documents.json_values((text[at : at + size] for at in range(0, len(text), size)), "posts")
        )
    assert [(line, json.loads(value)) for line, value in values] == list(
        zip((2, 7, 12, 17), json.loads(text), strict=True)
    )


@pytest.mark.parametrize("suffix", ["gz", "zst", "zip"])
def test_compression(suffix, tmp_path):
    path = tmp_path / f"posts.json.{suffix}"
    if suffix == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("posts.json", json.dumps(ROWS))
    else:
        with xopen(path, "wt", threads=0) as file:
            json.dump(ROWS, file)
    assert read(path) == parsed(*ROWS)


def test_a_workbook_gives_what_a_clean_table_gives(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "posts.xlsx", {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        book.add_worksheet("Notes").write(0, 0, "About this export")
        sheet, noon = book.add_worksheet(), datetime.fromisoformat(WHEN[:-1])
        rows = [
            ["Review"],
            [],
            ["Tweet ID", "Hit Sentence", "Date"],
            *([int(row["id"]), row["text"], noon] for row in ROWS),
        ]
        rows += [[5.40123456789012e17, "one", noon], [5.40123456789012e17, "two", noon], [7, "three", "soon"]]
        for number, row in enumerate(rows):
            sheet.write_row(number + 1, 1, row)
    *posts, one, two, bad = read(tmp_path / "posts.xlsx")
    assert (posts, one.key != two.key, bad.position) == (parsed(*ROWS), True, 10)


def test_plain_text_is_a_post_a_line(tmp_path):
    lines = ["Great kettle, but slow!", "Review", '"Never again" I said']
    (tmp_path / "posts.txt").write_text("\n\n".join(lines))
    assert [post.text for post in read(tmp_path / "posts.txt")] == lines


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("posts.txt", "id\twords\n1\thello\n", "--column text=NAME"),
        ("posts.txt", "id,words\n1,hello\n", "--column text=NAME"),
        ("posts.json", '[\n{"text": "a"},\n{"text" "b"}]', "line 3: not valid JSON"),
        ("posts.json", "[\n" + '{"a":' * 10 * sys.getrecursionlimit(), "nested too deeply"),
        ("posts.json", '// exported\n{"text": "a"}', "does not start as JSON"),
        ("posts.xlsx", "text\nhello", "as a workbook"),
        ("posts.zip", "text\nhello", "damaged"),
        ("posts.zst", "text\nhello", "damaged"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cant_be_read_is_refused_with_its_cause(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(GoodwordError, match=message):
        read(tmp_path / name)


_KEYS = "data includes text id id_str user account content event stream"
_MORE_KEYS = (
    "operation rkey subreddit created_utc title body asin reviewerID meta delete deleted edit public_metrics"
)
json_objects = st.recursive(
    st.sampled_from([None, True, 1, -1.5, "", "update", "app.bsky.feed.post", WHEN]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_KEYS.split()), inner),
).filter(lambda value: isinstance(value, dict))


@given(json_objects)
def test_no_json_crashes_a_format_or_vanishes(value):
    found = parsed(value)
    assert found
    assert all(each is None or isinstance(each, Post | DeadLetter) for each in found)
