"""Public sets that label emotion."""

from collections.abc import Iterator
from pathlib import Path

from goodword.nlp.heads import EMOTIONS
from goodword.training.datasets.files import read_lines, read_tsv
from goodword.training.datasets.sentiment import read_tweeteval
from goodword.training.example import NOT_NEGATIVE, NOT_POSITIVE, SPLITS, Example

# Only the finer emotions whose polarity is plain.
_POLARITY = {
    **dict.fromkeys(("anger", "annoyance", "disappointment", "disgust", "sadness"), "negative"),
    **dict.fromkeys(("admiration", "excitement", "gratitude", "joy", "love"), "positive"),
    "curiosity": "neutral",
}
_REPEATS = dict(anger=2, disgust=4, fear=4, joy=1, neutral=1.3, sadness=2, surprise=2)  # noqa: C408


def tweeteval_emotion(root: Path) -> Iterator[Example]:
    """Read TweetEval's emotion tweets, which are newer than the others and alone have many emoji."""
    anger_joy_optimism_sadness = [
        (("negative",), ("anger", "disgust", "fear")),
        (NOT_NEGATIVE, ("joy",)),
        (NOT_NEGATIVE, ("joy", "neutral")),
        (NOT_POSITIVE, ("sadness", "fear")),
    ]
    for text, label in read_tweeteval(root, "emotion", "train"):
        sentiment, emotion = anger_joy_optimism_sadness[label]
        yield Example(text.replace("\\n", " "), "train", sentiment, emotion=emotion)


def goemotions(root: Path) -> Iterator[Example]:
    folder = root / "goemotions"
    finer_names = read_lines(folder / "original/labels.txt")
    for split in SPLITS:
        finer_by_id = {row[2]: row[1].split(",") for row in read_tsv(folder / f"original/{split}.tsv")}
        for text, numbers, comment_id in read_tsv(folder / f"ekman/{split}.tsv"):
            emotion = tuple(EMOTIONS[int(number)] for number in numbers.split(","))
            polarities = {_POLARITY.get(finer_names[int(number)], "") for number in finer_by_id[comment_id]}
            sentiment = tuple(polarities) if len(polarities) == 1 and "" not in polarities else ()
            yield Example(
                text, split, sentiment, emotion=emotion, repeats=max(map(_REPEATS.__getitem__, emotion))
            )
