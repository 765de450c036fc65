from hypothesis import given
from hypothesis import strategies as st

from goodword.scores.advocates import advocate_score
from goodword.times import DAY_MS
from tests.support import START_MS, made_up_mention

NOW_MS = START_MS + 10 * DAY_MS


def posts(count, label="positive", apart_ms=DAY_MS, **fields):
    return [made_up_mention(number, label, START_MS + number * apart_ms, **fields) for number in range(count)]


def test_regular_praise_beats_a_burst_which_beats_copies_of_one_post():
    regular, burst, copies = posts(10), posts(50, apart_ms=1), posts(10, text="I love Acme")
    scores = [advocate_score(mentions, NOW_MS) for mentions in (regular, burst, copies, posts(1))]
    assert scores[0] > 85 > 75 > scores[1] > scores[2] == scores[3] > 50


def test_agreeing_with_the_brand_counts():
    agreeing, silent, disputing = (
        posts(5, "neutral", stance=s) for s in ("entailment", None, "contradiction")
    )
    assert (
        advocate_score(agreeing, NOW_MS)
        > advocate_score(silent, NOW_MS)
        == 50
        > advocate_score(disputing, NOW_MS)
    )


def test_support_fades():
    assert advocate_score(posts(10), NOW_MS + 2000 * DAY_MS) == 50


@given(
    st.lists(
        st.tuples(st.integers(0, 10 * DAY_MS), st.sampled_from(["negative", "neutral", "positive", None]))
    )
)
def test_the_score_is_bounded_and_copies_change_nothing(timed_labels):
    timed_labels.sort(key=lambda timed: timed[0])
    mentions = [made_up_mention(n, label, START_MS + ms) for n, (ms, label) in enumerate(timed_labels)]
    assert 0 <= advocate_score(mentions, NOW_MS) <= 100
    assert advocate_score(mentions * 2, NOW_MS) == advocate_score(mentions, NOW_MS)
