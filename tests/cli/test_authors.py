"""An author is a network and a name: a brand's own accounts, advocates, and `goodword forget`."""

import shutil
from pathlib import Path

import pytest

from goodword.domain.commands import Amend
from goodword.domain.times import iso
from goodword.pipeline.commands import apply
from goodword.pipeline.forget import UnknownPersonError, forget, people_meant
from goodword.store.sqlite import SqliteStore
from tests.sources.stand_ins import jetstream_post
from tests.support import START_MS, export, goodword, write_posts


def row(post_id, network, author, text="Acme is awful", **fields):
    made_up = {"id": post_id, "network": network, "author": author, "text": text}
    return made_up | {"created_at": iso(START_MS)} | fields


PEOPLE = [
    row("1", "x", "Pat", author_name="Pat Xu"),
    row("2", "reddit", "pat", "I love Acme, it is wonderful"),
    row("3", "x", "sam", author_name="Sam Smith"),
    row("4", "x", "lee", "RT @sam: Acme is awful"),
    row("5", "reddit", "lee2", "RT @sam: Acme is awful"),
    row("6", "rss:news.example", "Jo Bloggs"),
    row("7", "bluesky", "did:plc:abc", author_name="kim.example"),
    row("8", "mastodon", "ann@social.example", author_name="Sam"),
    row("9", None, "nowhere"),
    row("10", "x", "sam", created_at="soon"),
    row("11", "x", "unread", created_at="soon"),
]
EVERY_ID = {str(number) for number in range(1, 10)}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    file = write_posts(folder / "posts.jsonl", PEOPLE)
    goodword("watch", file, "--brand=Acme", "--once", "--data", folder / "data")
    return folder / "data"


@pytest.fixture
def store(original):
    with SqliteStore(shutil.copytree(original, Path("goodword-data"))) as opened:
        yield opened


def erased(store):
    return EVERY_ID - {mention.post.id for mention in store.mentions(with_excluded=True)}


def test_a_namesake_of_the_brands_handle_on_reddit_is_a_customer():
    rows = [row(network, network, "delta", "Delta lost my bag, awful airline") for network in ("reddit", "x")]
    run = goodword("watch", write_posts(Path("posts.jsonl"), rows), "--brand=Delta=@delta", "--once")
    assert "1 stored, 0 repeated, 1 skipped (own post: 1)" in run.stderr
    assert [(each["source"], each["label"]) for each in export("mentions")] == [("reddit", "negative")]


def test_the_accounts_setting_says_who_is_the_brand_on_each_network():
    Path("goodword.toml").write_text(
        '[brands.Delta]\nterms = ["@delta"]\naccounts = ["reddit:DeltaAirLines", "Instagram:@fly_delta"]'
    )
    own = [("reddit", "deltaairlines"), ("instagram", "Fly_Delta"), ("x", "delta")]
    others = [("instagram", "delta"), ("reddit", "delta"), ("x", "deltaairlines")]
    rows = [row(str(n), *each, "Delta is on time") for n, each in enumerate(own + others)]
    rows.append(row("reply", "reddit", "pat", "No it is not", reply_to="0"))
    goodword("watch", write_posts(Path("posts.jsonl"), rows), "--once")
    found = {(each["source"], each["author"]): bool(each["stance"]) for each in export("mentions")}
    assert found == dict.fromkeys(others, False) | {("reddit", "pat"): True}


def test_one_name_on_two_networks_is_two_advocates(store):
    pats = export("advocates", "--author=pat")
    assert [(each["source"], each["posts"]) for each in pats] == [("reddit", 1), ("x", 1)]
    assert pats[0]["score"] > 50 > pats[1]["score"]


def test_a_deleted_account_takes_no_namesakes_posts():
    namesake = row("1", "x", "did:plc:pat")
    deletion = {"did": "did:plc:pat", "time_us": START_MS * 1000, "kind": "account"}
    deletion["account"] = {"did": "did:plc:pat", "active": False, "status": "deleted"}
    first = write_posts(Path("first.jsonl"), [namesake, jetstream_post("a", "Acme is slow")])
    assert "2 stored" in goodword("watch", first, "--brand=Acme", "--once").stderr
    later = write_posts(Path("later.jsonl"), [deletion, namesake | {"id": "2"}])
    goodword("watch", later, "--brand=Acme", "--once")
    assert [each["source"] for each in export("mentions")] == ["x", "x"]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("lee", {"4"}),
        ("x:pat", {"1"}),
        ("Twitter:@PAT", {"1"}),
        ("reddit:pat", {"2"}),
        ("*:pat", {"1", "2"}),
        ("x:sam", {"3", "4"}),
        ("*:sam", {"3", "4", "5"}),
        ("rss:news.example:Jo Bloggs", {"6"}),
        ("jo bloggs", {"6"}),
        ("did:plc:abc", {"7"}),
        ("bluesky:did:plc:abc", {"7"}),
        ("@kim.example", {"7"}),
        ("bluesky:kim.example", {"7"}),
        ("@ann@social.example", {"8"}),
        ("mastodon:ann@social.example", {"8"}),
        ("other:nowhere", {"9"}),
        ("*:a_stranger", set()),
    ],
)
def test_forget_erases_whom_a_name_means_and_can_be_run_again(store, name, ids):
    for removals in (len(ids), 0):
        assert len(forget(store, people_meant(store, name))) == removals
        assert erased(store) == ids


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pat", r"could mean reddit:pat, x:pat \(Pat Xu\)\. Nothing was erased"),
        ("sam", r"could mean mastodon:ann@social.example \(Sam\), reddit:sam, x:sam \(Sam Smith\)"),
        ("Sam Smith", r"could mean x:sam \(Sam Smith\)"),
        ("x:Pat Xu", r"could mean x:pat \(Pat Xu\)"),
        ("a_stranger", "nobody called a_stranger"),
        ("reddit:lee", "nobody called reddit:lee"),
        ("x:", "nobody called x:"),
        ("*:", "name the author"),
        (" @", "name the author"),
    ],
)
def test_forget_does_not_guess(store, name, message):
    with pytest.raises(UnknownPersonError, match=message):
        people_meant(store, name)


def test_a_second_run_is_not_stopped_by_a_display_name(store):
    forget(store, people_meant(store, "*:sam"))
    assert people_meant(store, "sam") == []


def test_forget_reaches_excluded_mentions_and_dead_letters(store):
    for mention in list(store.mentions()):
        apply(store, Amend(mention.key, "irrelevant"))
    forget(store, people_meant(store, "x:sam"))
    assert (erased(store), [letter.position for letter in store.dead_letters.all()]) == ({"3", "4"}, [11])
    forget(store, people_meant(store, "unread"))
    assert list(store.dead_letters.all()) == []


def test_the_command_fails_until_it_knows_whom_to_erase(store):
    for name, message in (("pat", "reddit:pat, x:pat"), ("a_stranger", "nobody")):
        run = goodword("forget", name, check=False)
        assert (run.returncode, message in run.stderr, run.stderr.count("\n")) == (1, True, 1)
    assert (erased(store), list(store.erasures.all())) == (set(), [])

    assert "Erased 1 mentions by x:pat" in goodword("forget", "x:Pat").stderr
    assert "Erased 0 mentions" in goodword("forget", "x:Pat").stderr
    later = write_posts(Path("later.jsonl"), [row("12", "x", "pat"), row("13", "reddit", "pat")])
    assert "1 stored, 0 repeated, 1 skipped (erased author: 1)" in (
        goodword("watch", later, "--brand=Acme", "--once").stderr
    )
