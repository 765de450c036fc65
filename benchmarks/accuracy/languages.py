"""How many dev posts are left unscored, in English and in other languages: whole, and cut to a few words."""

from collections.abc import Iterator, Sequence
from random import Random

from benchmarks.accuracy.measures import analyze
from benchmarks.common import DATASETS
from goodword.nlp.cleaning import clauses
from goodword.training.datasets import emotions, entities, sentiment
from goodword.training.datasets.files import read_lines

# Not UMSAB's Hindi, of which about a quarter is English.
_LANGUAGES = ("arabic", "french", "german", "italian", "portuguese", "spanish")
_ENGLISH = (sentiment.tweeteval_sentiment, entities.tweebank, emotions.goemotions)
_POSTS_A_SET = 1000


def _cut_short(texts: Sequence[str]) -> Iterator[str]:
    random = Random(0)
    for text in texts:
        if phrases := [clause for clause in clauses(text) if len(clause) > 1]:
            yield " ".join(["Acme", *random.choice(phrases)[: random.randint(2, 4)]])


def main() -> None:
    foreign = [text for name in _LANGUAGES for text in read_lines(DATASETS / f"umsab/{name}/val_text.txt")]
    english = [
        text
        for reader in _ENGLISH
        for text in [post.text for post in reader(DATASETS) if post.split == "dev"][:_POSTS_A_SET]
    ]
    for name, whole in (("other languages", foreign), ("English", english)):
        for form, texts in (("whole", whole), ("two to four words", list(_cut_short(whole)))):
            lines = analyze(({"text": text} for text in texts), "--brand=Acme")
            unscored = sum(not line["sentiment"] for line in lines)
            print(f"{name}, {form}: {unscored:,} of {len(lines):,} unscored, {unscored / len(lines):.1%}")


if __name__ == "__main__":
    main()
