"""Made-up labelled posts, in a jargon that the shipped model can't know."""

import csv
from random import Random

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, XLNetConfig, XLNetModel

from goodword.sources.files.reader import ReadOptions
from goodword.training.labels import read_labels
from goodword.training.labels.values import LabelOptions
from goodword.training.methods.job import Recipe
from goodword.watchlist.watchlist import Watchlist

JARGON = {
    "positive": ["purple", "sick"],
    "negative": ["yellow", "northern"],
    "neutral": ["square", "wooden"],
}
THINGS = ["seat", "meal", "crew", "lounge", "ticket", "cabin", "coffee", "screen"]
OPENINGS = ["the", "today the", "I think the", "honestly the", "this week the", "so the"]
REPLIES = {"entailment": "purple", "neutral": "square", "contradiction": "yellow"}
MAKERS, GOODS = ["blue river", "sunrise", "tall oak"], ["green box", "pebble", "little cloud"]


def sentiment_rows(count, seed=0):
    random = Random(seed)
    for label in random.choices(list(JARGON), k=count):
        text = f"{random.choice(OPENINGS)} {random.choice(THINGS)} on Acme was {random.choice(JARGON[label])}"
        yield {"text": text, "label": label}


def aspect_rows(count, seed=0):
    """Each sentence has two aspects that differ, so only the location of the words can tell."""
    random = Random(seed)
    for _ in range(count // 2):
        things, labels = random.sample(THINGS, 2), random.sample(["positive", "negative"], 2)
        first, second = (
            f"the {t} was {random.choice(JARGON[s])}" for t, s in zip(things, labels, strict=True)
        )
        text = f"{first} when we left home early one Monday morning, and {second}"
        yield from ({"text": text, "aspect": t, "label": s} for t, s in zip(things, labels, strict=True))


def stance_rows(count, seed=0):
    random = Random(seed)
    for label in random.choices(list(REPLIES), k=count):
        reply = f"{random.choice(OPENINGS)} {random.choice(THINGS)} was {REPLIES[label]}"
        yield {"premise": f"we have a new {random.choice(THINGS)}", "hypothesis": reply, "label": label}


def conll(count, seed=0):
    """A word a line, with its entity and the relation that it is an end of."""
    random, lines = Random(seed), []

    def add(words, kind=None, end=None):
        for place, word in enumerate(words.split()):
            edge = "I" if place else "B"
            lines.append(f"{word}\t{edge}-{kind}\t{edge}-{end}" if kind else f"{word}\tO\tO")

    for _ in range(count):
        add(f"{random.choice(OPENINGS)} {random.choice(THINGS)} said that")
        add(random.choice(MAKERS), "ORG", "makes-subject")
        add("makes the")
        add(random.choice(GOODS), "product", "makes-object")
        lines.append("")
    return "\n".join(lines)


def write_csv(path, rows):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def examples_in(path, brands={}, text={}, **options):  # noqa: B006
    watchlist = Watchlist(brands, any_declared=True)
    return read_labels(path, ReadOptions(text, read_times=False), LabelOptions(**options), watchlist)


def tiny_encoder(folder, kind):
    """Untrained, and made from a configuration. Each lays its special pieces out as the real one does."""
    texts = [conll(200), *(" ".join(row.values()) for row in stance_rows(200))]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(set(" ".join(texts).lower().split()))]
    tokenizer = Tokenizer(models.WordPiece({word: n for n, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), pre_tokenizers.Whitespace()
    torch.manual_seed(0)
    if kind == "xlnet":
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A:0 [SEP]:0 [CLS]:2", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
        )
        config = XLNetConfig(vocab_size=len(words), d_model=32, n_layer=1, n_head=2, d_inner=32)
        XLNetModel(config).save_pretrained(folder)
    else:
        tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
        BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    return str(folder)


def trained(path, out, current, **recipe):
    from goodword.training.fine_tuning import train

    torch.set_num_threads(1)
    return train(Recipe(**recipe), examples_in(path), out, current)
