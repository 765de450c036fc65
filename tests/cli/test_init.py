"""`goodword init`, and the file that it writes."""

import re
import tomllib
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from goodword.config import checked_config, load_config
from goodword.config.brands import Brand
from goodword.config.starter import starter
from tests.support import export, goodword, write_posts


def test_the_starter_works_as_written_and_is_never_overwritten():
    goodword("init")
    goodword("watch", write_posts(Path("posts.jsonl"), [{"text": "@acme beats Globex"}]), "--once")
    assert [row["brand"] for row in export("brands")] == ["Acme", "Globex"]
    before = Path("goodword.toml").read_text()
    assert "exists" in goodword("init", "--brand=Other", check=False).stderr
    assert Path("goodword.toml").read_text() == before


def test_brands_can_be_named_at_once():
    goodword("init", "--brand=Ben & Jerry’s=@benandjerrys,B&J", "--brand=A.B", "--config=ours.toml")
    assert load_config(Path("ours.toml")).brands == {
        "Ben & Jerry’s": Brand(terms=("@benandjerrys", "B&J")),
        "A.B": Brand(),
    }


def test_every_setting_in_a_comment_is_valid():
    uncommented = re.sub(r"(?m)^# (?=\w+ = |\[)", "", starter({}))
    config = checked_config(tomllib.loads(uncommented))
    assert (config.retention_days, config.brands["Delta"].competitor) == (365, True)


@given(st.text(max_size=20).map("a{}".format))
def test_any_name_stays_a_name(name):
    brands = {name: Brand(terms=(name,))}
    assert checked_config(tomllib.loads(starter(brands))).brands == brands


def test_a_path_can_start_at_home():
    Path("goodword.toml").write_text('data = "~/store"\nmodel = "./ours"\n[kafka]\nca_file = "~/ca.pem"\n')
    config = load_config()
    assert (config.data, config.kafka.ca_file) == (f"{Path.home()}/store", f"{Path.home()}/ca.pem")
    assert config.model == "./ours"


def test_a_brand_in_another_letter_case_keeps_its_settings():
    config = checked_config({"brands": {"acme": {"competitor": True}, "Globex": {}}})
    assert [config.brand_name(key) for key in ("Acme", "GLOBEX", "Initech")] == ["acme", "Globex", "Initech"]
    assert config.brand("Acme").competitor
