import pytest

from goodword.analytics.catalogue_file import read_catalogue
from goodword.domain.errors import GoodwordError
from tests.store.samples import judging

ROWS = [
    ["SKU", "Product name", "Description", "Link"],
    ["1", "Anvil Classic", "A heavy kettle in cast iron", "https://shop.example/1"],
    ["2", "Feather", "A lightweight kettle, for travel", ""],
    ["3", "Marathon", "Phone with a battery that lasts all week", ""],
]


def catalogue(tmp_path, rows=ROWS, delimiter=";", encoding="utf-8"):
    (tmp_path / "products.csv").write_text("\n".join(map(delimiter.join, rows)), encoding)
    return read_catalogue(str(tmp_path / "products.csv"))


def test_a_fault_is_answered_by_its_opposite(tmp_path):
    (best, cosine), (other, less) = catalogue(tmp_path).answers(judging(1, "too heavy kettle"))
    assert (best.name, best.id, other.url) == ("Feather", "2", "https://shop.example/1")
    assert 1 > cosine > 2 * less > 0


def test_the_same_words_have_a_cosine_of_one_and_no_shared_word_is_no_match(tmp_path):
    products = catalogue(tmp_path, [["name"], ["battery"], ["kettle"]])
    assert products.answers(judging(1, "awful batteries", text="awful batteries"))[0][1] == pytest.approx(1)
    assert products.answers(judging(2, "rude staff")) == []


@pytest.mark.parametrize(("delimiter", "encoding"), [("\t", "utf-16"), ("|", "utf-8-sig")])
def test_a_file_as_people_save_it(tmp_path, delimiter, encoding):
    complaint = judging(1, "weak battery")
    saved = catalogue(tmp_path, [["Our range"], [], *ROWS, ROWS[-1]], delimiter, encoding)
    assert saved.answers(complaint) == catalogue(tmp_path).answers(complaint) != []


@pytest.mark.parametrize(
    ("rows", "message"),
    [([["a", "b"]], "`name` column"), (ROWS[:1], "no products"), ([*ROWS, ["4", "", "Nameless"]], "line 5")],
)
def test_mistakes(tmp_path, rows, message):
    with pytest.raises(GoodwordError, match=message):
        catalogue(tmp_path, rows)
