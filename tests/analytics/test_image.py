from hypothesis import given
from hypothesis import strategies as st

from goodword.analytics.formulas.image import after, image_of
from goodword.domain.scores import Counts, Hour, ImageState
from goodword.domain.times import DAY_MS, HOUR_MS


def hour(start_ms, *posts, **labelled):
    """Each post weighs 1."""
    counts = Counts(*posts, **labelled)
    return Hour(start_ms, counts, counts[:3])


counts = st.integers(0, 500)
histories = st.dictionaries(
    st.integers(0, 2000), st.tuples(counts, counts, counts), min_size=1, max_size=20
).map(lambda by_hour: [hour(number * HOUR_MS, *by_hour[number]) for number in sorted(by_hour)])


def image_score(hours):
    return image_of(*after(ImageState(), hours).faded).score


def test_the_interval_tells_ten_posts_from_ten_thousand():
    assert image_of(5, 0, 5) == (500, 261, 739)
    assert image_of(5000, 0, 5000) == (500, 490, 510)


@given(counts, counts, counts)
def test_the_interval_holds_the_score(negative, neutral, positive):
    score, low, high = image_of(negative, neutral, positive)
    assert 0 <= low <= score <= high <= 1000


def test_ten_posts_say_less_than_a_thousand():
    assert image_score([]) == 500
    assert image_score([hour(0, positive=10)]) == 833
    assert image_score([hour(0, positive=1000)]) == 998


def test_a_busy_brands_past_halves_in_two_days():
    assert image_score([hour(0, positive=2000), hour(2 * DAY_MS, negative=1000)]) == 500


def test_one_post_after_a_long_silence_does_not_swing_the_score():
    assert image_score([hour(0, positive=1000), hour(900 * DAY_MS, negative=1)]) > 950


@given(histories)
def test_the_score_is_bounded_and_symmetric(hours):
    mirrored = [hour(each.start_ms, *reversed(each.weights)) for each in hours]
    assert 0 <= image_score(hours) <= 1000
    assert abs(image_score(hours) + image_score(mirrored) - 1000) <= 1


@given(histories)
def test_a_negative_post_that_turns_positive_never_lowers_the_score(hours):
    (start_ms, (negative, neutral, positive, _), *_), *rest = hours
    assert image_score([hour(start_ms, negative, neutral, positive + 1), *rest]) >= image_score(
        [hour(start_ms, negative + 1, neutral, positive), *rest]
    )


@given(histories)
def test_unscored_posts_move_no_score(hours):
    assert image_score([*hours, hour(3000 * HOUR_MS, unscored=99)]) == image_score(hours)
