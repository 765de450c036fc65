// The parts of the API's responses that the page reads. /openapi.json has them in full.

declare namespace Api {
  type Label = "negative" | "neutral" | "positive";
  type Verdict = Label | "irrelevant";
  type Stance = "entailment" | "neutral" | "contradiction";
  type Counts = Record<Label | "mentions", number>;
  type Series = (number | null)[];

  interface Quote {
    author: string | null;
    handle: string | null;
    created_at: string;
    text: string;
    author_name?: string | null;
    url?: string | null;
    source?: string;
  }

  interface Mention extends Quote {
    key: string;
    brand: string;
    label: Label | null;
    source: string;
    followers: number | null;
    stance: { label: Stance } | null;
    corrected: boolean;
    replied: boolean;
    handled: boolean;
  }

  interface MentionPage {
    total: number;
    mentions: Mention[];
  }

  interface Correction extends Quote {
    key: string;
    brand: string;
    label: Verdict;
    was: Label | null;
    corrected_at: string;
  }

  interface Brand extends Counts {
    brand: string;
    unscored: number;
    image_score: number;
    image_low: number;
    image_high: number;
  }

  interface Trend {
    start: string | null;
    scores: Series;
    low: Series;
    high: Series;
    mentions: number[];
    negative: number[];
    positive: number[];
  }

  interface BrandOverview extends Brand {
    competitor: boolean;
    learning: boolean;
    last_day: Counts & { since: string | null; score_change: number | null; share_of_voice: number | null };
    trend: Trend;
  }

  interface Mover {
    label: string;
    points: number;
  }

  interface BrandScore extends Brand {
    net_sentiment: number | null;
    share_of_voice: number | null;
    change: number | null;
    moved_by: Mover[];
  }

  interface Incident {
    id: string;
    brand: string;
    kind: string;
    state: string;
    severity: string;
    opened_at: string;
    since: string;
    escalated_at: string | null;
    resolved_at: string | null;
  }

  interface Alert extends Incident {
    until: string | null;
    observed: number;
    expected: number;
    authors: number;
    phrases: string[];
    aspects: string[];
    reason: string | null;
    score_before: number | null;
    score_after: number | null;
    posts: Mention[];
    acknowledged: boolean;
    muted: boolean;
  }

  interface Timeline extends Trend {
    brand: string;
    minutes: number;
    neutral: number[];
    expected: Record<string, Series>;
    incidents: Incident[];
  }

  interface CognitiveLabel {
    label: string;
    sentiment: Label;
    posts: number;
    wordings: string[];
  }

  interface Aspect {
    brand: string;
    aspect: string;
    posts: number;
    positive_share: number;
  }

  interface Emotion {
    emotion: string;
    share: number;
  }

  interface GraphNode {
    id: string;
    kind: string;
    name: string;
    posts: number;
    tone: number;
    filter: Record<string, string>;
  }

  interface GraphEdge {
    source: string;
    target: string;
    posts: number;
  }

  interface Neighbourhood {
    nodes: GraphNode[];
    edges: GraphEdge[];
  }

  interface Advocate {
    brand: string;
    author: string;
    handle: string | null;
    score: number;
    posts: number;
    standing: string;
    sentiment: number;
    agreement: number | null;
    recommending: number;
    regularity: number;
    days: number;
    reach: number | null;
    last_post_at: string;
  }

  interface Conversation {
    parent: Quote | null;
    mention: Mention;
    reply: Quote | null;
  }

  interface Author {
    author: string;
    handle: string | null;
    name: string | null;
    scores: Advocate[];
    conversations: Conversation[];
  }

  interface Status {
    replay: boolean;
    newest_post_at: string | null;
    erased_at: string | null;
    sources: { name: string; state: "reading" | "ended" | "down"; since: string; reason: string | null }[];
  }

  interface Routes {
    access: { read_only: boolean };
    advocates: Advocate[];
    alerts: Alert[];
    aspects: Aspect[];
    author: Author;
    brands: BrandOverview[];
    complaints: MentionPage;
    corrections: Correction[];
    emotions: Emotion[];
    labels: CognitiveLabel[];
    mentions: Mention[];
    neighbourhood: Neighbourhood;
    scores: BrandScore[];
    search: MentionPage & { next: string | null };
    sources: { source: string }[];
    status: Status;
    timeline: Timeline;
  }

  /** The response to a GET of this path. */
  type Response<Path extends string> = Path extends keyof Routes
    ? Routes[Path]
    : Path extends `${infer Route}?${string}`
      ? Response<Route>
      : Path extends `alerts/${string}/timeline`
        ? Timeline
        : Path extends `alerts/${string}`
          ? Alert
          : unknown;

  /** The websocket's payloads, by message type. */
  interface Payloads {
    heartbeat: string;
    status: Status;
    brands: BrandOverview[];
    mentions: Mention[];
    changed: Mention[];
    removed: string[];
    alert: Alert;
  }

  /** Only the field that `type` names is present. */
  type Message = { type: keyof Payloads } & Payloads;
}
