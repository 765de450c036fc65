"""The shapes of the API's answers, for OpenAPI. Each answer is checked against its own."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from goodword.analytics.formulas.advocates import Standing
from goodword.domain.alerts import Kind, Severity, State
from goodword.domain.mentions import Label, Stance, Verdict
from goodword.nlp.subjects import Kind as AspectKind


class _Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Error(BaseModel):
    detail: str


class Quote(_Shape):
    id: str
    author: str | None
    handle: str | None
    author_name: str | None
    created_at: str
    text: str
    url: str | None


class Sentiment(_Shape):
    label: Label
    score: float


class StanceLabel(_Shape):
    label: Stance


class Entity(_Shape):
    text: str
    type: str
    start: int
    end: int


class Opinion(_Shape):
    aspect: str
    opinion: str
    category: str
    label: Label


class Mention(Quote):
    key: str
    brand: str
    label: Label | None
    score: float | None
    source: str
    followers: int | None
    reply_to: str | None
    stance: StanceLabel | None
    sentiment: Sentiment | None
    entities: list[Entity]
    emotion: str | None
    complaint: float | None
    recommends: float | None
    opinions: list[Opinion]
    aspects: list[str]
    corrected: bool
    model_label: Label | None
    replied: bool
    handled: bool
    model: str


class Complaints(_Shape):
    total: int
    mentions: list[Mention]


class SearchPage(Complaints):
    next: str | None


class Correction(_Shape):
    id: str
    brand: str
    label: Verdict
    was: Label | None
    text: str
    author: str | None
    handle: str | None
    created_at: str
    corrected_at: str
    key: str


class Product(_Shape):
    name: str
    id: str | None
    url: str | None
    similarity: float


class Match(Quote):
    brand: str
    products: list[Product]


class _Counts(_Shape):
    mentions: int
    negative: int
    neutral: int
    positive: int


class _Brand(_Counts):
    brand: str
    unscored: int
    image_score: int
    image_low: int
    image_high: int


class LastDay(_Counts):
    since: str | None
    score_change: int | None
    share_of_voice: float | None


class Trend(_Shape):
    start: str | None
    scores: list[int | None]
    low: list[int | None]
    high: list[int | None]
    mentions: list[int]
    negative: list[int]
    positive: list[int]


class BrandOverview(_Brand):
    competitor: bool
    learning: bool
    last_day: LastDay
    trend: Trend


class Mover(_Shape):
    label: str
    points: float
    posts: int
    examples: list[str]


class BrandScore(_Brand):
    period_score: int
    net_sentiment: float | None
    share_of_voice: float | None
    change: int | None
    moved_by: list[Mover]


class Incident(_Shape):
    id: str
    brand: str
    kind: Kind
    state: State
    severity: Severity
    opened_at: str
    since: str
    escalated_at: str | None
    resolved_at: str | None


class Alert(Incident):
    until: str | None
    observed: int
    expected: float
    authors: int
    phrases: list[str]
    aspects: list[str]
    reason: str | None
    score_before: int | None
    score_after: int | None
    posts: list[Mention]
    acknowledged: bool
    muted: bool


class Expected(_Shape):
    mentions: list[float | None]
    mentions_low: list[float | None]
    mentions_high: list[float | None]
    negative: list[float | None]
    negative_low: list[float | None]
    negative_high: list[float | None]


class Timeline(Trend):
    brand: str
    minutes: int
    neutral: list[int]
    expected: Expected
    incidents: list[Incident]


class CognitiveLabel(_Shape):
    brand: str
    rank: int
    label: str
    sentiment: Label
    tf_mf: float
    posts: int
    authors: int
    wordings: list[str]
    examples: list[str]


class Aspect(_Shape):
    brand: str
    aspect: str
    kind: AspectKind
    posts: int
    positive: int
    negative: int
    positive_share: float
    idf: float
    score: float


class Emotion(_Shape):
    brand: str
    emotion: str
    posts: int
    share: float


class SourceCount(_Shape):
    source: str
    posts: int


class Stances(_Shape):
    brand: str
    group: Literal["advocates", "others"]
    replies: int
    entailment: float | None
    neutral: float | None
    contradiction: float | None


class Node(_Shape):
    id: str
    kind: str
    name: str
    posts: int
    tone: float
    filter: dict[str, str]


class Edge(_Shape):
    source: str
    target: str
    relation: Literal["advocates", "detracts", "praised", "criticised", "named with"]
    posts: int


class Neighbourhood(_Shape):
    nodes: list[Node]
    edges: list[Edge]


class Advocate(_Shape):
    brand: str
    author: str | None
    score: int
    posts: int
    standing: Standing
    sentiment: float
    agreement: float | None
    recommending: float
    regularity: float
    days: int
    handle: str | None
    name: str | None
    reach: int | None
    last_post_at: str


class Conversation(_Shape):
    parent: Quote | None
    mention: Mention
    reply: Quote | None


class Author(_Shape):
    author: str | None
    handle: str | None
    name: str | None
    scores: list[Advocate]
    conversations: list[Conversation]


class Source(_Shape):
    name: str
    state: Literal["reading", "ended", "down"]
    since: str
    replay: bool
    reason: str | None


class Status(_Shape):
    replay: bool
    newest_post_at: str | None
    erased_at: str | None
    sources: list[Source]


class Access(_Shape):
    read_only: bool


class Rejection(_Shape):
    line: int
    reason: str


class Receipt(_Shape):
    accepted: int
    skipped: int
    rejected: list[Rejection]
