"""Mentions: what the model finds in a post, for one brand."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from goodword.domain.identities import digest
from goodword.domain.posts import Post
from goodword.domain.records import Record

Label = Literal["negative", "neutral", "positive"]
Verdict = Literal["negative", "neutral", "positive", "irrelevant"]
Stance = Literal["entailment", "neutral", "contradiction"]
SIGNS: dict[Label, int] = {"negative": -1, "neutral": 0, "positive": 1}
AGREEMENTS: dict[Stance, int] = {"entailment": 1, "neutral": 0, "contradiction": -1}


class Sentiment(Struct, frozen=True):
    label: Label
    score: float


class Entity(Struct, frozen=True):
    text: str
    type: str
    start: int
    end: int


class Opinion(Struct, frozen=True):
    """`aspect` and `opinion` are the post's own words. The aspect may be a brand."""

    aspect: str
    opinion: str
    category: str
    label: Label


class Relation(Struct, frozen=True):
    """`subject` and `object` are the post's own words."""

    subject: str
    relation: str
    object: str


class Mention(Record, frozen=True, kw_only=True, omit_defaults=True):
    """One post, as it concerns one brand."""

    collection = "mentions"
    # The brand's id.
    brand: str
    post: Post
    # Toward the brand. None for a post that can't be scored.
    toward: Sentiment | None
    # As the text spells this brand or its products, and any other watched brand.
    names: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()
    overall: Sentiment | None = None
    stance: Stance | None = None
    entities: tuple[Entity, ...] = ()
    aspects: tuple[str, ...] = ()
    emotion: str | None = None
    # Probabilities, of the post as a whole.
    complaint: float | None = None
    recommends: float | None = None
    opinions: tuple[Opinion, ...] = ()
    relations: tuple[Relation, ...] = ()
    model: str
    # A digest of what the model was asked, by which `reprocess` knows what is up to date.
    request: str = ""
    # Whether it was analysed with the brand's post that it answers.
    with_parent: bool = False
    # Of a complaint: whether the brand has replied to it.
    replied: bool = False
    # Set by `reprocess`: the watch list no longer matches it, and how it came to be as it is.
    unmatched: bool = False
    reprocessed: Literal["added", "reread"] | None = None
    # What people did, and when. Where a correction has set `toward`, the model's is in `uncorrected`.
    correction: Verdict | None = None
    uncorrected: Sentiment | None = None
    corrected_ms: int = 0
    handled: bool = False
    handled_ms: int = 0
    # Each change adds one, and the store keeps the highest.
    revision: int = 0

    @property
    def label(self) -> Label | None:
        return self.toward.label if self.toward else None

    @property
    def corrected(self) -> bool:
        """Whether a person has set its sentiment."""
        return self.correction in SIGNS

    @property
    def excluded(self) -> bool:
        """Whether it is kept out of every list and figure."""
        return self.unmatched or self.correction == "irrelevant"

    @property
    def model_toward(self) -> Sentiment | None:
        return self.uncorrected if self.corrected else self.toward

    def with_correction(self, verdict: Verdict | None, at_ms: int) -> "Mention":
        """A copy with a person's verdict in place of any earlier one. None undoes that."""
        toward, uncorrected = self.model_toward, None
        if verdict and verdict != "irrelevant":
            toward, uncorrected = Sentiment(verdict, float(SIGNS[verdict])), toward
        return replace(self, correction=verdict, toward=toward, uncorrected=uncorrected, corrected_ms=at_ms)

    def merged_with(self, other: "Mention") -> "Mention":
        """A copy with this one's analysis, and the later of whatever people did to either."""
        judged = max(self, other, key=lambda each: each.corrected_ms)
        marked = max(self, other, key=lambda each: each.handled_ms)
        return replace(
            self.with_correction(judged.correction, judged.corrected_ms),
            handled=marked.handled,
            handled_ms=marked.handled_ms,
            replied=self.replied or other.replied,
        )


def mention_key(post_key: str, brand: str, version: int = 0) -> str:
    return digest(post_key, brand, version)


class Tombstone(Record, frozen=True, kw_only=True):
    """The key of a deleted mention. Writing one deletes the mention, so that no replay can bring it back."""

    collection = "tombstones"
    time_ms: int = 0


class Removal(Record, frozen=True, kw_only=True):
    """Word that a mention is deleted, with what is needed to bring scores up to date. It is never stored."""

    brand: str
    account: str

    @classmethod
    def of(cls, mention: Mention) -> "Removal":
        account = mention.post.person.account
        return cls(key=mention.key, time_ms=mention.time_ms, brand=mention.brand, account=account)
