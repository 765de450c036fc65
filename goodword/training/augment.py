"""Seeded augmentation of training examples, which adds what the public sets lack."""

from dataclasses import replace
from random import Random

from goodword.training.example import DUMMY_BRAND, Example, Tagging

_EXCERPT_CHARACTERS = 550  # about one window

# Model-labelled. The large tweet sets were stripped of emoji, so these are learned from here.
_EMOJI = {
    "negative": "😡😠🤬👎😤😒🙄😞😔😢😩😫😖😣🤮🤢💩🖕💔🤦😑😕☹🙁😟😰😾🤡🗑",
    "neutral": "✈🚗📱💻📦📍📷🎧🛒☕🍔🍕👉👇➡📢🗓⏰🏠🚆🤔👀📰🔗",
    "positive": "😍🥰😊😁😀😃😄👍👏🙌❤💙💚💜💖💕😘🤩🎉🥳👌💯⭐🌟😎☺🤗😋🏆",
}


def _with_emoji(example: Example, random: Random) -> Example:
    (label,) = example.sentiment
    if label == "neutral":
        # An emoji alone gives a plain statement its sentiment.
        label = random.choice(list(_EMOJI))
    emoji = random.choice(_EMOJI[random.choice([label, label, label, "neutral"])])
    if emoji in _EMOJI["neutral"]:
        (label,) = example.sentiment
    text = example.text + random.choice(["", " "]) + emoji * random.choice([1, 1, 2, 3])
    if example.sentiment == (label,):
        return replace(example, text=text)
    return Example(text, example.split, (label,), dict.fromkeys(example.brands, (label,)), example.addressed)


def _cut_to_brand(example: Example) -> Example:
    """Cut an example down to the brand's name, which is neutral."""
    return Example(DUMMY_BRAND, example.split, ("neutral",), {(0, len(DUMMY_BRAND)): ("neutral",)})


def _has_one_sentiment(example: Example) -> bool:
    return len(example.sentiment) == 1 and set(example.brands.values()) <= {example.sentiment}


def _unwatched(example: Example) -> Example:
    """Turn the brands into handles, since `analyze` also gets posts whose names are not hidden."""
    return replace(example, text=example.text.replace(DUMMY_BRAND, "@" + DUMMY_BRAND[1:]), brands={})


def _with_some_targets_as_brands(example: Example, random: Random) -> Example:
    """Treat a review's aspects as brands: none of them, one or all."""
    targets = example.brands or {
        found.target: (found.polarity,) for found in example.opinion_labels or () if found.target
    }
    weights = (2, 5, 3) if example.brands else (7, 3, 0)
    [count] = random.choices([0, min(1, len(targets)), len(targets)], weights)
    return replace(example, brands=dict(random.sample(sorted(targets.items()), count)))


def _excerpt(text: str, random: Random) -> str:
    """Pick any stretch of a long review, since its verdict often comes last."""
    latest = len(text) - _EXCERPT_CHARACTERS
    start = random.choice([0, latest, random.randint(0, latest)])
    return text[text.rfind(" ", 0, start) + 1 :]


def augment(example: Example, random: Random) -> Example:
    if example.aspects and not example.sentiment and example.brands.keys() <= example.aspects.spans.keys():
        example = _with_some_targets_as_brands(example, random)
    elif example.sentiment and example.brands and random.random() < 0.33:
        example = _unwatched(example)
    if example.addressed and len(example.text) > _EXCERPT_CHARACTERS:
        example = replace(example, text=_excerpt(example.text, random))
    if example.addressed and random.random() < 0.5:
        example = replace(example, addressed=False)
    if example.brands and example.english and random.random() < 0.01:
        example = (
            _with_emoji(_cut_to_brand(example), random) if random.random() < 0.8 else _cut_to_brand(example)
        )
    elif _has_one_sentiment(example) and random.random() < 0.06:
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
