from hypothesis import given
from hypothesis import strategies as st

from goodword.detection.people import WINDOW_MS, People
from goodword.domain.times import MINUTE_MS
from tests.support import START_MS, made_up_mention


def counted(mentions):
    return list(map(People().admit, mentions))


def test_an_author_counts_once_and_again_on_turning_negative():
    labels = ["neutral", "positive", "negative", "negative"]
    assert counted(made_up_mention(n, label, author="Pat") for n, label in enumerate(labels)) == [
        True,
        False,
        True,
        False,
    ]


def test_pasted_copies_count_once_but_reposters_and_short_posts_are_many():
    def people(text, **fields):
        return sum(counted(made_up_mention(n, text=text.format(n), **fields) for n in range(5)))

    assert people("@friend{0} Boycott Acme, they LIE to you https://example.com/{0}") == 1
    assert people("RT @pat: Boycott Acme, they lie to you") == 5
    assert people("Boycott Acme, they lie to you", repost_of="7") == 5
    assert people("Acme is down") == 5


def test_old_state_is_gone_after_an_hour():
    people = People()
    for number in range(50):
        people.admit(made_up_mention(number, repost_of="7"))
    assert people.reposters("7") == 50
    assert people.admit(made_up_mention(1, time_ms=START_MS + WINDOW_MS, text="hello"))
    assert (people.reposters("7"), len(people)) == (0, 1)


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 3), st.integers(0, 3))))
def test_the_last_hour_is_all_that_it_takes_to_rebuild(posts):
    mentions = [
        made_up_mention(n, time_ms=START_MS + minute * MINUTE_MS, author=f"a{author}", text=f"a b c {text}")
        for n, (minute, author, text) in enumerate(sorted(posts))
    ]
    restart_ms = START_MS + 120 * MINUTE_MS
    later = sum(mention.time_ms >= restart_ms for mention in mentions)
    rebuilt = counted(mention for mention in mentions if mention.time_ms >= restart_ms - WINDOW_MS)
    assert rebuilt[::-1][:later] == counted(mentions)[::-1][:later]
