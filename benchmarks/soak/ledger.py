"""Made-up events, and what each of them should come to."""

from collections import Counter
from collections.abc import Iterable
from random import Random

from benchmarks.common import MADE_UP_BRANDS
from goodword.domain.mentions import Mention
from goodword.domain.sources import DeadLetter

_ABOUT_A_BRAND = (
    "I love my {} kettle, it is great",
    "Does {} open tomorrow?",
    "{} lost my parcel and nobody cares",
    "The {} app is slow, but the staff were kind",
)
_NAMING_SHARE, _BROKEN_SHARE = 0.25, 0.01
_AUTHORS = 5000


class Ledger:
    """Each event has a number, which its text ends with."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.events = 0
        self.texts: set[str] = set()
        self.broken: set[str] = set()
        self.others = Counter[str]()

    def _tag(self) -> str:
        self.events += 1
        return f"(made up, number {self.events})"

    def author(self) -> str:
        return f"made-up-{self.random.randrange(_AUTHORS)}"

    def broken_text(self) -> str | None:
        """Now and then, something to put in an event that can't be read."""
        if self.random.random() >= _BROKEN_SHARE:
            return None
        self.broken.add(tag := self._tag())
        return tag

    def text(self, about_a_brand: bool = False) -> str:
        if about_a_brand or self.random.random() < _NAMING_SHARE:
            brand = self.random.choice(MADE_UP_BRANDS)
            text = f"{self.random.choice(_ABOUT_A_BRAND).format(brand)} {self._tag()}"
            self.texts.add(text)
            return text
        self.others["skipped"] += 1
        return f"Lovely weather for a walk {self._tag()}"

    def edit(self, text: str) -> str:
        self.texts.remove(text)
        self.others["withdrawn"] += 1
        return self.text(about_a_brand=True)

    def delete(self, text: str) -> None:
        self._tag()
        self.texts.remove(text)
        self.others.update(["withdrawn", "deletions"])

    def audit(self, mentions: Iterable[Mention], letters: Iterable[DeadLetter]) -> tuple[str, list[str]]:
        """The books, and whatever is wrong with them."""
        stored, raws = Counter(each.post.text for each in mentions), [each.raw for each in letters]
        accounted = stored.total() + len(raws) + self.others.total()
        faults = {
            "posts lost": len(self.texts - stored.keys()),
            "posts stored that should not be": len(stored.keys() - self.texts),
            "posts stored twice": stored.total() - len(stored),
            "broken events without exactly one dead letter": sum(
                sum(tag in raw for raw in raws) != 1 for tag in self.broken
            ),
            "events unaccounted for": self.events - accounted,
        }
        books = (
            f"{self.events:,} events = {stored.total():,} stored + {self.others['skipped']:,} skipped + "
            f"{len(raws):,} dead letters + {self.others['withdrawn']:,} edited away or deleted + "
            f"{self.others['deletions']:,} deletions"
        )
        return books, [f"{count:,} {fault}" for fault, count in faults.items() if count]
