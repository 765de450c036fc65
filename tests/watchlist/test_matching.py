import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodword.nlp.folding import fold
from goodword.watchlist.matching import Matcher

MATCHER = Matcher(
    {
        "Acme": ["@AcmeHelp", "@acme.example"],
        "Acme Air": [],
        "Café Noir": [],
        "AT&T": [],
        "Straße": [],
        "L'Oréal": [],
    }
)


def named(text):
    return [(brand, text[start:end]) for brand, spans in MATCHER.find(text).items() for start, end in spans]


@pytest.mark.parametrize(
    ("text", "brand", "span"),
    [
        ("I like ACME.", "Acme", "ACME"),
        ("Acme's kettle", "Acme", "Acme"),
        ("Acme’s kettle", "Acme", "Acme"),
        ("so #acme", "Acme", "#acme"),
        ("#fail#Acme", "Acme", "#Acme"),
        (".@acmehelp hello", "Acme", "@acmehelp"),
        ("thanks@AcmeHelp", "Acme", "@AcmeHelp"),
        ("@AcmeHelp\u200b hello", "Acme", "@AcmeHelp\u200b"),
        ("@AcmeHelp.please answer", "Acme", "@AcmeHelp"),
        ("hi @acme.example!", "Acme", "@acme.example"),
        ("😡Acme😡", "Acme", "Acme"),
        ("Acme™ kettles", "Acme", "Acme"),
        ("ﬁne, Ａｃｍｅ", "Acme", "Ａｃｍｅ"),
        ("𝐀𝐜𝐦𝐞 rocks", "Acme", "𝐀𝐜𝐦𝐞"),
        ("我爱Acme手机", "Acme", "Acme"),
        ("flew acme \n air today", "Acme Air", "acme \n air"),
        ("#AcmeAir", "Acme Air", "#AcmeAir"),
        ("CAFE\u0301 NOIR!", "Café Noir", "CAFE\u0301 NOIR"),
        ("cafe noir", "Café Noir", "cafe noir"),
        ("AT&amp;T again", "AT&T", "AT&amp;T"),
        ("STRASSE", "Straße", "STRASSE"),
        ("L’Oreal", "L'Oréal", "L’Oreal"),
    ],
)
def test_a_brand_is_found_however_it_is_written(text, brand, span):
    assert named(text) == [(brand, span)]


@pytest.mark.parametrize(
    "text",
    [
        "acmes",
        "macme",
        "acme2",
        "acmeé",
        "@acme_fan",
        "@theacme",
        "@acme.bsky.social",
        "@pat@acme.org",
        "#acmefan",
        "https://example.com/acme",
        "WWW.ACME.COM",
        "acme.com/shop",
        "pat@acme.com",
        "",
    ],
)
def test_a_term_inside_a_word_handle_or_link_is_not_the_brand(text):
    assert named(text) == []


@given(st.text(), st.text(), st.sampled_from(["NFC", "NFD", "NFKC"]))
def test_the_span_holds_the_name_whatever_surrounds_it(before, after, form):
    name = unicodedata.normalize(form, "Café Noir")
    assert ("Café Noir", name) in named(f"{before} ! {name} ! {after}")


@given(st.text(alphabet="acme AIR#@.\n\u200bﬁé\u0301™/", max_size=30))
def test_spans_are_in_bounds_and_fold_to_a_term(text):
    for _, span in named(text):
        assert fold(span).lstrip("#@") in ("acme", "acme air", "acmeair")
