"""Larger public models, with their predictions in the form of `goodword analyze`."""

from collections.abc import Sequence
from typing import Any

from goodword.training.example import Example
from goodword.training.labels.conll import OUR_TYPES

NER, NLI = "dslim/bert-base-NER", "cross-encoder/nli-MiniLM2-L6-H768"


def stock_entities(examples: Sequence[Example]) -> list[dict[str, Any]]:
    from transformers import pipeline

    tag = pipeline("token-classification", NER, aggregation_strategy="first")
    return [
        {
            "entities": [
                entity | {"type": OUR_TYPES[entity["entity_group"]][0]} for entity in tag(example.text)
            ]
        }
        for example in examples
    ]


def stock_stances(examples: Sequence[Example]) -> list[dict[str, Any]]:
    from transformers import pipeline

    judge = pipeline("text-classification", NLI, truncation=True)
    pairs: Any = [{"text": example.premise, "text_pair": example.text} for example in examples]
    return [{"stance": verdict} for verdict in judge(pairs)]
