import pytest

from goodword.config import checked_config
from goodword.domain.errors import GoodwordError
from goodword.domain.posts import Post
from goodword.pipeline.analyse import Analyser
from goodword.watchlist.watchlist import Watchlist

CONFIG = checked_config(
    {
        "brands": {
            "Acme Air": {"terms": ["@AcmeHelp"]},
            "Apple": {"products": ["iPhone"], "exclude": ["apple pie", "orchard"]},
            "Visa": {"terms": ["@visa", "Visa Inc"], "ambiguous": True, "context": ["contactless"]},
            "Delta": {"products": ["Comfort"], "ambiguous": ["delta", "comfort"]},
        }
    }
)


def post(text, **fields):
    return Post(key=text, id="1", time_ms=0, text=text, **fields)


def request(text, any_declared=False, **fields):
    return Watchlist(CONFIG.brands, any_declared).request(post(text, **fields))


def test_a_post_belongs_to_the_brand_that_it_answers_or_declares():
    assert request("Zed is fine", reply_to_author="ACMEHELP").brands == {"Acme Air": []}
    assert request("Zed is fine", brand="acme air").brands == {"Acme Air": []}
    assert request("Zed is fine", brand="Zed").brands == {}
    assert request("Zed is fine", brand="Zed", any_declared=True).brands == {"Zed": [(0, 3)]}


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Apple pie tonight", None),
        ("#ApplePie", None),
        ("apple pie and my Apple watch", [(17, 22)]),
        ("The orchard has a new apple", None),
        ("@Apple I am in an orchard with no signal", [(0, 6)]),
        ("my iPhone", [(3, 9)]),
    ],
)
def test_exclusions_and_products(text, spans):
    assert request(text).brands.get("Apple") == spans


def test_a_product_is_an_entity_of_that_type(model):
    [reading] = model.predict([request("Apple fixed my iPhone")])
    assert [(each.text, each.type) for each in reading.entities] == [
        ("Apple", "organization"),
        ("iPhone", "product"),
    ]


@pytest.mark.parametrize(
    ("text", "fields", "doubtful"),
    [
        ("my visa", {}, ("Visa",)),
        ("#visa", {}, ("Visa",)),
        ("comfort at the delta", {}, ("Delta",)),
        ("my contactless visa", {}, ()),
        ("@visa my visa", {}, ()),
        ("@Delta hello", {}, ()),
        ("Visa Inc and my visa", {}, ()),
        ("my visa", {"reply_to_author": "visa"}, ()),
        ("my visa", {"brand": "Visa"}, ()),
    ],
)
def test_an_ambiguous_name_is_in_doubt_unless_something_else_says_it_is_the_brand(text, fields, doubtful):
    assert request(text, **fields).doubtful == doubtful


def test_the_model_settles_the_doubt(store, model):
    brands = ["Delta moved my flight to Friday again", "Does the cafe take Visa or only Mastercard?"]
    words = ["Herons were nesting all over the river delta", "The embassy finally stamped my student visa"]
    outcome = Analyser(store, model, CONFIG).analyse([post(text) for text in brands + words], 0)
    assert [mention.post.text for mention in outcome.mentions] == brands
    assert +outcome.outcomes == {"stored": 2, "no brand": 2}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ambiguous": ["other"]}, "not a term or product of Visa"),
        ({"context": ["card"]}, "marked `ambiguous`"),
    ],
)
def test_settings_that_would_do_nothing_are_refused(settings, message):
    with pytest.raises(GoodwordError, match=message):
        checked_config({"brands": {"Visa": settings}})
