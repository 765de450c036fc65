"""The shipped weights, on wordings that they were not trained on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from goodword.domain.errors import GoodwordError
from goodword.nlp.local import LocalModel
from goodword.nlp.model import Request
from goodword.nlp.subjects import term_of
from goodword.watchlist.matching import Matcher

MATCHER = Matcher({"Acme": [], "Globex": [], "Nightmare Coffee": [], "Lovely": []})


def request(text, premise=None):
    return Request(text, MATCHER.find(text), premise)


def read(model, text, premise=None):
    return model.predict([request(text, premise)])[0]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Absolutely delighted with my Acme order", {"Acme": "positive"}),
        ("Acme ruined my weekend, dreadful company", {"Acme": "negative"}),
        ("Acme delivery today #terrible", {"Acme": "negative"}),
        ("Acme table arrived #brilliant", {"Acme": "positive"}),
        ("Would I buy Acme again? No.", {"Acme": "negative"}),
        ("Would I stay with Acme another year? Absolutely.", {"Acme": "positive"}),
        ("Acme said Monday. It is Friday and I have no sofa.", {"Acme": "negative"}),
        ("Great job Acme, only took you five weeks to post a cable", {"Acme": "negative"}),
        ("Acme can I cancel an order from the app?", {"Acme": "neutral"}),
        ("Acme never lets me down, unlike Globex", {"Acme": "positive", "Globex": "negative"}),
        ("Acme😡😡", {"Acme": "negative"}),
        ("Nightmare Coffee opens at nine", {"Nightmare Coffee": "neutral"}),
        ("Globex is useless and rude, so glad I moved to Acme", {"Globex": "negative", "Acme": "positive"}),
    ],
)
def test_sentiment_is_read_toward_each_brand(model, text, labels):
    assert {brand: found.label for brand, found in read(model, text).brands.items()} == labels


def test_a_brands_name_does_not_colour_the_result(model):
    grim, sweet = (read(model, f"{name} sent my order today") for name in ("Nightmare Coffee", "Lovely"))
    assert grim.brands["Nightmare Coffee"] == sweet.brands["Lovely"]


def test_entities_have_offsets_in_the_original_text(model):
    prediction = read(model, "😀 &amp; I met Barack Obama in #London with #Acme")
    assert [(entity.text, entity.type) for entity in prediction.entities] == [
        ("Barack Obama", "person"),
        ("#London", "location"),
        ("#Acme", "organization"),
    ]


def test_a_grievance_and_a_recommendation_are_told_apart(model):
    grievance = read(model, "Acme has billed me twice and ignores my emails. I am furious")
    praise = read(model, "So happy with my Acme boots, I recommend them to everyone")
    assert (grievance.emotion, praise.emotion) == ("anger", "joy")
    assert grievance.complaint > 0.8 > 0.2 > praise.complaint
    assert praise.recommends > 0.8 > 0.2 > grievance.recommends


@pytest.mark.parametrize(
    ("text", "opinions"),
    [
        (
            "At Acme the delivery was slow but the staff were friendly",
            [("delivery", "slow", "delivery", "negative"), ("staff", "friendly", "service", "positive")],
        ),
        ("Acme is overpriced", [("Acme", "overpriced", "price", "negative")]),
        ("Acme opens at nine", []),
    ],
)
def test_opinions_are_paired_with_their_aspects(model, text, opinions):
    assert list(map(astuple, read(model, text).opinions)) == opinions


def test_an_accent_of_its_own_stays_with_its_word(model):
    (opinion,) = read(model, "Acme cafe\u0301 is slow, really").opinions
    assert (opinion.aspect, term_of(opinion.aspect)) == ("cafe\u0301", term_of("caf\u00e9"))


def test_a_reply_gets_a_stance(model):
    premise = "Our new kettle is the fastest that we have ever made."
    assert read(model, "Agreed, it really is so fast!", premise).stance == "entailment"
    assert read(model, "No it is not, mine is painfully slow", premise).stance == "contradiction"
    assert read(model, "No it is not").stance is None


def test_a_long_post_is_read_to_its_end(model):
    opening = "I ordered from Acme on Tuesday. " + "The box is brown and it has a label on the side. " * 11
    glad, angry = (
        read(model, opening + ending * 30) for ending in ("I love it, wonderful. ", "I hate it, awful. ")
    )
    assert (glad.brands["Acme"].label, angry.brands["Acme"].label) == ("positive", "negative")


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "Acme, el servicio es muy malo y nadie me contesta",
        "Acme のサービスは最悪でした",
        "Acme fa schifo",
        "Obrigado Acme",
    ],
)
def test_a_post_that_cant_be_read_is_unscored(model, text):
    prediction = read(model, text)
    assert (prediction.sentiment, prediction.brands) == (None, {})


@pytest.mark.parametrize("text", ["Acme ok", "lol Acme", "@Acme thx", "Acme wifi?", "Acme LAX to JFK"])
def test_short_english_is_scored(model, text):
    assert read(model, text).sentiment


def test_a_result_does_not_depend_on_its_batch(model):
    requests = [request(text) for text in ("Acme is fine", "Acme" + "🔥" * 270, "", "Globex [SEP] is late")]
    assert model.predict(requests) == [model.predict([one])[0] for one in requests]


@given(st.text(max_size=60), st.text(max_size=60), st.none() | st.text(max_size=20))
def test_any_text_gives_a_sound_prediction(model, before, after, premise):
    text = f"{before} Acme {after}"
    prediction = read(model, text, premise)
    assert all(text[entity.start : entity.end] == entity.text for entity in prediction.entities)
    assert prediction.sentiment is None or -1 <= prediction.brands["Acme"].score <= 1


def test_a_folder_that_holds_no_model_is_refused(tmp_path):
    with pytest.raises(GoodwordError, match="not a usable model folder"):
        LocalModel(tmp_path)
