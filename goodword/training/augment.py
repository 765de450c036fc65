"""Seeded changes to training examples that teach what the public sets lack."""

from dataclasses import replace
from random import Random

from goodword.training.example import Example, Tagging

# Model-labelled. The large tweet sets were stripped of emoji, so these are learned from here.
_EMOJI = {
    "negative": "😡😠🤬👎😤😒🙄😞😔😢😩😫😖😣🤮🤢💩🖕💔🤦😑😕☹🙁😟😰😾🤡🗑",
    "neutral": "✈🚗📱💻📦📍📷🎧🛒☕🍔🍕👉👇➡📢🗓⏰🏠🚆🤔👀📰🔗",
    "positive": "😍🥰😊😁😀😃😄👍👏🙌❤💙💚💜💖💕😘🤩🎉🥳👌💯⭐🌟😎☺🤗😋🏆",
}


def _with_emoji(example: Example, random: Random) -> Example:
    (label,) = example.sentiment
    if label == "neutral":
        # An emoji alone gives a plain statement its mood.
        label = random.choice(list(_EMOJI))
    emoji = random.choice(_EMOJI[random.choice([label, label, label, "neutral"])])
    if emoji in _EMOJI["neutral"]:
        (label,) = example.sentiment
    text = example.text + random.choice(["", " "]) + emoji * random.choice([1, 1, 2, 3])
    return replace(example, text=text, sentiment=(label,), brands=dict.fromkeys(example.brands, (label,)))


def _cut_to_brand(example: Example) -> Example:
    """The brand's name alone, which is neutral."""
    return Example("Brand", example.split, ("neutral",), {(0, 5): ("neutral",)})


def _has_one_mood(example: Example) -> bool:
    return len(example.sentiment) == 1 and set(example.brands.values()) <= {example.sentiment}


def augment(example: Example, random: Random) -> Example:
    # `analyze` also meets posts whose names are not watched, and so not hidden.
    if example.sentiment and example.brands and not example.aspects and random.random() < 0.35:
        example = replace(example, brands={})
    if example.addressed and random.random() < 0.3:
        example = replace(example, addressed=False)
    if example.brands and example.english and random.random() < 0.01:
        example = (
            _with_emoji(_cut_to_brand(example), random) if random.random() < 0.8 else _cut_to_brand(example)
        )
    elif _has_one_mood(example) and random.random() < 0.06:
        example = _with_emoji(example, random)
    if example.entities and random.random() < 0.3:
        companies = [span for span, kinds in example.entities.spans.items() if kinds == ("organization",)]
        rest = {span: kinds for span, kinds in example.entities.spans.items() if span not in companies[:1]}
        example = replace(
            example,
            brands=dict.fromkeys(companies[:1], ()),
            entities=Tagging(rest, example.entities.unmarked),
        )
    if random.random() < 0.1 and len(lowered := example.text.lower()) == len(example.text):
        example = replace(example, text=lowered)
    return example
