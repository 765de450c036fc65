"""Public files of every kind, through the reader that `analyze` and `watch` share."""

import pytest

from goodword.domain.posts import Post
from goodword.domain.sources import DeadLetter
from goodword.sources.files.reader import ReadOptions, read_file
from tests.support import dataset, goodword

pytestmark = pytest.mark.datasets


@pytest.mark.parametrize(
    ("name", "posts", "skipped", "rejected"),
    [
        ("payloads/x_v2/brexit.jsonl", 100, 0, 0),
        ("payloads/x_v2/flat.jsonl", 100, 0, 0),
        ("payloads/x_v2/edited.jsonl", 1, 0, 0),
        ("payloads/x_v2/streaming_output_with_error.jsonl", 7, 0, 1),
        ("payloads/x_v1_1/10-sample.jsonl", 10, 0, 0),
        ("payloads/bluesky_jetstream/expected_v1.jsonl", 18, 134, 0),
        ("payloads/mastodon/public_timeline.json", 20, 0, 0),
        ("payloads/mastodon/status_with_poll.json", 1, 0, 0),
        ("payloads/reddit_pushshift/RC_2005-12.zst", 1075, 0, 0),
        ("amazon_2018_5core/Gift_Cards_5.json.gz", 2972, 0, 0),
        ("skytrax/seat.csv.gz", 1258, 0, 0),
        ("facebook_business_posts/FB_posts_labeled.txt.gz", 7961, 0, 0),
        ("crowdflower_brands/judge-1377884607_tweet_product_company.csv", 9093, 0, 0),
    ],
)
def test_each_row_is_accounted_for(name, posts, skipped, rejected):
    kinds = [type(each) for each in read_file(dataset(name), ReadOptions())]
    assert [kinds.count(kind) for kind in (Post, type(None), DeadLetter)] == [posts, skipped, rejected]


def test_a_page_and_its_flattened_form_give_the_same_posts():
    page, flat = (
        list(read_file(dataset(f"payloads/x_v2/{name}.jsonl"), ReadOptions())) for name in ("noflat", "flat")
    )
    assert page == flat


@pytest.mark.parametrize("name", ["counts", "tweets_compliance"])
def test_a_file_that_holds_no_posts_says_so(name):
    assert "holds no posts" in goodword("analyze", dataset(f"payloads/x_v2/{name}.jsonl"), check=False).stderr
