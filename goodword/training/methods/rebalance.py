"""`--rebalance`: evens out positive and negative posts, by inversion and imitation."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random

from msgspec.structs import replace
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from goodword.domain.errors import GoodwordError
from goodword.nlp.cleaning import Span, overlaps, words
from goodword.nlp.passages import with_names_hidden
from goodword.nlp.word_tags import word_spans
from goodword.training.example import Example
from goodword.training.methods.lexicon import Counterparts, sentiment_lexicon

log = logging.getLogger(__name__)

_ROUNDS = 5


def _words(example: Example) -> list[str]:
    return words(with_names_hidden(example.request))


def reworded(
    example: Example, label: str, choices: Callable[[str], Sequence[str]], random: Random
) -> Example | None:
    """Replace each word that has `choices` by one, or give None if none has. Names keep their spans."""
    request, swaps = example.request, dict[Span, str]()
    for start, end in word_spans(request.text):
        is_a_name = overlaps((start, end), request.spans)
        if not is_a_name and (found := choices(request.text[start:end].casefold())):
            swaps[start, end] = random.choice(found)
    text = request.text
    for (start, end), word in reversed(swaps.items()):
        text = text[:start] + word + text[end:]

    def moved(span: Span) -> Span:
        shift = sum(len(word) - (end - start) for (start, end), word in swaps.items() if end <= span[0])
        return span[0] + shift, span[1] + shift

    brands = {brand: list(map(moved, spans)) for brand, spans in request.brands.items()}
    changed = replace(request, text=text, brands=brands, products=tuple(map(moved, request.products)))
    return Example.from_request(changed, label, example.target) if swaps else None


def _by_confidence(examples: Sequence[Example]) -> list[Example]:
    """Sort examples by the probability that a classifier, trained on them, gives each one's own label."""
    rows, labels = TfidfVectorizer(analyzer=_words).fit_transform(examples), [each.label for each in examples]
    classifier = LogisticRegression(max_iter=1000).fit(rows, labels)
    column = {label: place for place, label in enumerate(classifier.classes_)}
    confidence = [
        row[column[label]] for row, label in zip(classifier.predict_proba(rows), labels, strict=True)
    ]
    return [examples[place] for place in sorted(range(len(examples)), key=lambda place: -confidence[place])]


def _counterparts(
    examples: Sequence[Example], lexicon: Mapping[str, Counterparts], label: str, random: Random
) -> Iterator[tuple[Example, Example]]:
    """Yield each example that can be reworded to have this label, with its rewording."""
    for example in examples:

        def choices(word: str, own: str = example.label) -> Sequence[str]:
            found = lexicon.get(word)
            return (
                () if not found or found.polarity != own else found.alike if own == label else found.opposite
            )

        if made := reworded(example, label, choices, random):
            yield example, made


def rebalance(examples: Sequence[Example], seed: int) -> list[Example]:
    """Even out the positive and negative examples, leaving the neutral ones as they are."""
    polar = [example for example in examples if example.label != "neutral"]
    counts = Counter(example.label for example in polar)
    if len(counts) < 2:
        raise GoodwordError("--rebalance needs both positive and negative posts")
    (major, _), (minor, _) = counts.most_common()
    lexicon, random = sentiment_lexicon(list(map(_words, examples)), seed), Random(seed)
    originals, inverted, imitated = set(map(id, polar)), 0, 0
    for rounds_left in range(_ROUNDS, 0, -1):
        gap = (counts[major] - counts[minor] - 2 * inverted - imitated) // rounds_left
        ranked = [example for example in _by_confidence(polar) if id(example) in originals]
        # An inversion closes the gap by two, as its original goes. Imitation closes what is left of it.
        easiest = [example for example in ranked if example.label == major]
        inversions = list(_counterparts(easiest, lexicon, minor, random))[: gap // 3]
        hardest = [example for example in reversed(ranked) if example.label == minor]
        imitations = list(_counterparts(hardest, lexicon, minor, random))[: gap - 2 * len(inversions)]
        gone = {id(original) for original, _ in inversions}
        polar = [each for each in polar if id(each) not in gone] + [
            made for _, made in inversions + imitations
        ]
        inverted, imitated = inverted + len(inversions), imitated + len(imitations)
    log.info(
        "%s",
        f"Rebalanced with a lexicon of {len(lexicon):,} words: {inverted:,} posts inverted and {imitated:,} "
        f"imitated, for {counts[major] - inverted:,} {major} "
        f"and {counts[minor] + inverted + imitated:,} {minor}",
    )
    return polar + [example for example in examples if example.label == "neutral"]
