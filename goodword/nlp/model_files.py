"""The files of a model folder, and the folder that ships."""

from pathlib import Path

from tokenizers import Tokenizer

SHIPPED_MODEL = Path(__file__).with_name("weights")
DESCRIPTION, GRAPH, TOKENIZER = "model.json", "model.onnx", "tokenizer.json"


def read_tokenizer(folder: Path) -> Tokenizer:
    return as_plain_text(Tokenizer.from_file(str(folder / TOKENIZER)))


def as_plain_text(tokenizer: Tokenizer) -> Tokenizer:
    """A post that spells out "[SEP]" is still only text."""
    tokenizer.encode_special_tokens = True
    return tokenizer
