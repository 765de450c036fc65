import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodword.domain.clock import now_ms
from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.domain.times import iso
from goodword.sources.files.reader import ReadOptions, parse_lines, read_file

CLEAN = (
    "id,text,author,created_at,followers\n"
    '1,"Café au lait – it’s £3, ""great""",zoë,2026-09-01T12:00:00Z,1200\n'
    '2,"two\nlines",sam,2026-09-13T08:30:00Z,\n'
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_file(path, ReadOptions(**options)))

    return read


def test_a_clean_table_is_read(read):
    first, second = read(CLEAN)
    assert (first.id, first.text, first.author, first.followers) == (
        "1",
        'Café au lait – it’s £3, "great"',
        "zoë",
        1200,
    )
    assert (second.text, iso(second.time_ms), second.followers) == (
        "two\nlines",
        "2026-09-13T08:30:00Z",
        None,
    )


def delimited(delimiter):
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(csv.reader(io.StringIO(CLEAN)))
    return output.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("1200", "1.2000E+03").replace("Z,\n", "Z,#DIV/0!\n"),
        delimited(";"),
        delimited("\t"),
        "Mentions report\nText\n\n" + CLEAN + ",,,,\n\n",
        CLEAN.replace("id,text,author,created_at", "ID, Full Text ,Screen Name,Timestamp"),
        CLEAN.replace("\n1,", "\n1.0,").replace("1200", '"1,200"'),
        CLEAN.replace("2026-09-01T12:00:00Z", "01/09/2026 12:00").replace(
            "2026-09-13T08:30:00Z", "13/09/2026 08:30"
        ),
        CLEAN.replace("2026-09-01T12:00:00Z", "1788264000").replace(
            "2026-09-13T08:30:00Z", "Sep 13 2026 4:30am EDT"
        ),
    ],
    ids=lambda saved: str(len(saved)),
)
def test_a_file_as_people_save_it_gives_the_same_posts(read, saved):
    assert read(saved) == read(CLEAN)


def test_a_post_that_speaks_of_an_encoding_does_not_set_the_files(read):
    text = 'Acme’s page says charset="windows-1252"'
    assert read(f"text\n{text}\n")[0].text == text


@pytest.mark.parametrize(
    ("filler", "encoding"), [("plain", "utf-8"), ("’’’’", "utf-8"), ("’’’’", "utf-16"), ("café", "cp1252")]
)
def test_the_start_of_a_long_file_gives_the_encoding_of_its_end(read, monkeypatch, filler, encoding):
    monkeypatch.setattr("goodword.sources.files.text._SAMPLE_BYTES", 1000)
    texts = [filler] * 200 + ["it’s £3"]
    assert [post.text for post in read("\n".join(["text", *texts]).encode(encoding))] == texts


def test_a_table_can_hold_a_deletion(read):
    rows = read("Network,ID,Text,Date,Deleted\nshop,1,fine,2026-01-01,FALSE\nshop,1,,,TRUE\n")
    assert [(post.key, post.deleted) for post in rows] == [("shop:1", None), ("shop:1", "post")]


def test_a_stray_quote_swallows_no_other_row(read):
    posts = read('id,text\n1,"Great service\n2,fine\n3,"so-called" deal\n4,last\n')
    assert [post.text for post in posts] == ['"Great service', "fine", '"so-called" deal', "last"]


def test_a_bad_row_is_rejected_with_its_line_and_the_rest_go_on(read):
    rows = read(
        'text,date\n"a\nb",2026-01-01\nc,soon\nd,e,2026-01-01\nf,\n'
        + "x" * 50_001
        + ",2026-01-01\ng,2026-01-02\n"
    )
    assert [row.text for row in rows if isinstance(row, Post)] == ["a\nb", "g"]
    assert [(row.position, row.reason[:20]) for row in rows if isinstance(row, DeadLetter)] == [
        (4, "'soon' is not a date"),
        (5, "has 3 cells under 2 "),
        (6, "date is empty"),
        (7, "text is longer than "),
    ]


@pytest.mark.parametrize(
    "line", ["{", "[1]", '{"id": 1}', '{"text": []}', '{"text": "\\ud800"}', '{"a":' + "[" * 99_999]
)
def test_a_bad_json_line_is_rejected(read, line):
    good, bad = read('{"text": "ok"}\n' + line, "posts.jsonl")
    assert (good.text, bad.position) == ("ok", 2)


def test_a_date_that_could_be_either_way_round_names_the_option(read):
    with pytest.raises(GoodwordError, match=r"line 2: '01/02/2026' .* --date-order"):
        read("text,date\na,01/02/2026\n")
    assert iso(read("text,date\na,01/02/2026\n", date_order="dmy")[0].time_ms) == "2026-02-01T00:00:00Z"


def test_a_missing_text_column_names_the_option(read):
    with pytest.raises(GoodwordError, match="--column text=NAME"):
        read("id,words\n1,hello\n")
    assert read("id,words\n1,hello\n", columns={"text": "Words"})[0].text == "hello"


def test_only_an_exact_id_on_a_known_network_is_a_key(read):
    def keys(heading, post_id):
        return {post.key for post in read(f"{heading},text\n{post_id},one\n{post_id},two\n")}

    assert keys("tweet_id", "570306133677760513") == {"x:570306133677760513"}
    assert len(keys("tweet_id", "5.70E+17")) == len(keys("id", "1")) == 2


def test_a_time_in_the_future_is_capped_and_keeps_its_key(read):
    (first,), (again,) = read("text,date\na,2999-01-01\n"), read("text,date\na,2999-01-01\n")
    assert first.time_ms <= now_ms()
    assert (first.dated, first.key) == (False, again.key)


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff\0"), max_size=30), min_size=1)
)
def test_any_text_survives_csv_and_json_lines(texts):
    table = io.StringIO()
    csv.writer(table, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
        [("id", "text"), *enumerate(texts)]
    )
    as_csv = [f"{line}\n" for line in table.getvalue().split("\n")]
    as_json = [json.dumps({"id": number, "text": text}) for number, text in enumerate(texts)]
    for lines in (as_csv, as_json):
        assert [post.text for post in parse_lines(lines, "posts", ReadOptions())] == texts


@given(st.lists(st.text(alphabet='a,";\t {}1-', max_size=12)))
def test_no_line_crashes_the_reader(lines):
    rows = list(parse_lines(["id,text,date\n", *(f"{line}\n" for line in lines)], "posts", ReadOptions()))
    assert len(rows) <= len(lines)
