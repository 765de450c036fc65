"""Files of labels as people save them."""

import gzip
import json

import pytest
import xlsxwriter

from goodword.config.brands import Brand
from goodword.domain.errors import GoodwordError
from goodword.nlp.word_tags import Link, TypedSpan
from tests.training.samples import examples_in

CLEAN = 'text,label\nLovely café,positive\n"Late, again",negative\nAt gate 4,neutral\n'
EXPECTED = [("Lovely café", "positive"), ("Late, again", "negative"), ("At gate 4", "neutral")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="labels.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return examples_in(tmp_path / name, **options)

    return read


def pairs(examples):
    return [(example.text, example.label) for example in examples]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.csv", CLEAN.replace("\n", "\r\n").encode("utf-16")),
        ("a.csv.gz", gzip.compress(CLEAN.encode("utf-8-sig"))),
        (
            "a.csv",
            "My labels\n\nSentiment;Full Text\n POS ;Lovely café\n;\nNegative.;Late, again\nneu;At gate 4",
        ),
        (
            "a.jsonl",
            "\n".join(json.dumps({"sentence": text, "gold_label": label}) for text, label in EXPECTED),
        ),
        ("a.txt", "sentence\tairline_sentiment\n" + "\n".join(map("\t".join, EXPECTED))),
    ],
    ids=["clean", "windows", "compressed", "typed", "json", "other headings"],
)
def test_a_file_reads_the_same_however_it_was_saved(read, name, content):
    assert pairs(read(content, name)) == EXPECTED


def test_stars_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "reviews.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([("Review", "Rating"), ("a", 5), ("b", 3), ("c", 2.5)]):
            sheet.write_row(number, 0, row)
    assert pairs(examples_in(tmp_path / "reviews.xlsx")) == [("a", "positive"), ("c", "negative")]


def test_stars_as_people_write_them_with_the_middle_left_out(read, caplog):
    caplog.set_level("INFO", "goodword")
    ratings = ["5E+00", "4,0", "4.0 out of 5 stars", "★★★★☆", "3", "3.5", "", "2/5", "1 star", "⭐️⭐️"]
    examples = read("text;stars\n" + "".join(f"post;{rating}\n" for rating in ratings))
    assert [example.label for example in examples] == ["positive"] * 4 + ["negative"] * 3
    assert "7 labelled posts, 3 left out (3 stars: 2, no label: 1)" in caplog.text


def test_labels_of_ones_own_are_given_a_meaning(read):
    meanings = {"0": "negative", "1": "positive", "mixed": "skip"}
    examples = read("text,tone\na,0\nb,1.0\nc,Mixed\n", columns={"label": "Tone"}, meanings=meanings)
    assert pairs(examples) == [("a", "negative"), ("b", "positive")]


def test_a_correction_is_toward_its_brand_and_an_irrelevant_post_is_no_label(read):
    rows = [
        {"id": "1", "text": "@acmeair beats Zenith", "brand": "Zenith", "label": "negative"},
        {"id": "1", "text": "@acmeair beats Zenith", "brand": "Acme", "label": "positive"},
        {"id": "2", "text": "the acme of fashion", "brand": "Acme", "label": "irrelevant"},
        {"id": "3", "text": "Acme or Zenith?", "label": "neutral"},
    ]
    brands = {"Acme": Brand(terms=("@acmeair",)), "Zenith": Brand()}
    examples = read("\n".join(map(json.dumps, rows)), "corrections.jsonl", brands=brands)
    assert [(each.target, each.label) for each in examples] == [
        ("Zenith", "negative"),
        ("Acme", "positive"),
        (None, "neutral"),
    ]
    assert examples[0].request.brands == {"Acme": [(0, 8)], "Zenith": [(15, 21)]}


def test_aspects_and_pairs(read):
    [aspect] = read("text,aspect,polarity\nGreat Food but slow,food,positive\n")
    assert (aspect.task, aspect.request.brands) == ("aspects", {"food": [(6, 10)]})
    [pair] = read("sentence1\tsentence2\tgold_label\nWe are fast\tNo way\tcontradiction\nA\tB\t-\n", "a.tsv")
    assert (pair.task, pair.premise, pair.text) == ("stance", "We are fast", "No way")


@pytest.mark.parametrize(
    "content",
    [
        "Acme B-ORG\nAir I-ORG\nflies O\n# O\nParis B-LOC\n\nHello O\n",
        "-DOCSTART- -X- -X- O\r\n\r\nAcme NNP B-NP I-ORG\r\nAir NNP I-NP I-ORG\r\nflies VBZ B-VP O\r\n"
        "#Paris NNP B-NP I-LOC\r\n \r\n\r\nHello UH B-INTJ O",
        "\ufeff# id = 1\nAcme\tB-corporation\nAir\tE-corporation\nflies\tO\n#Paris\tS-GPE\n\t\nHello\tO\n",
        "1 Acme B-ORG\n2 Air I-ORG\n3 flies O\n4 #Paris B-LOC\n\n1 Hello O\n",
        "Acme Air\tB-ORG\nflies\tO\n#\tB-LOC\nParis\tB-LOC\n\nHello\tO\n",
    ],
    ids=["BIO", "CoNLL-2003", "BIOES", "numbered", "split otherwise"],
)
def test_conll(read, content):
    first, second = read(content, "tags.txt")
    found = [(first.text[start:end].lstrip("#"), kind) for start, end, kind in first.entity_spans]
    assert first.text == "Acme Air flies #Paris"
    assert found == [("Acme Air", "organization"), ("Paris", "location")]
    assert (second.text, second.entity_spans) == ("Hello", [])


def test_conll_with_relations_and_a_type_of_ones_own(read):
    content = "Acme B-ORG B-sells-subject\nsells O O\nZap B-DRUG B-sells-object\n"
    [example] = read(content, "tags.conll", meanings={"drug": "product"})
    assert example.entity_spans == [TypedSpan(0, 4, "organization"), TypedSpan(11, 14, "product")]
    assert example.links == (Link((0, 4), "sells", (11, 14)),)
    assert read(content, "tags.conll")[0].entity_spans[1].kind == "other"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "holds no labelled posts"),
        ("a.csv", "text,label\na,\n", r"no labelled posts, 1 left out \(no label: 1\)"),
        ("a.csv", "text,tone\na,positive\n", "no column of labels or stars: it has text, tone"),
        ("a.csv", "words,label\na,positive\n", "no column called text"),
        ("a.csv", "text,label\na,positive\nb,happy\n", "line 3: the label 'happy'.*--label=happy=negative"),
        ("a.csv", "text,label\na,1\n", "--column stars=NAME"),
        ("a.csv", "text,rating\na,4\nb,9\n", "line 3: '9' is not a rating of 1 to 5"),
        ("a.csv", "text,label\na,entailment\n", "no premises"),
        ("a.csv", "text,premise,label\na,b,entailment\nc,d,positive\n", "mixes sentiments and stances"),
        ("a.conll", "Acme B-ORG\nflies\nhigh O\n", "line 2: 'flies' is not a word and its tags"),
        ("a.conll", "a O B-x-subject\nb O B-x\n", "should end in -subject or -object"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(GoodwordError, match=message):
        read(content, name)
