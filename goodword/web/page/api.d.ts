// The page's names for the API's types, which `make lint` generates from the OpenAPI document.

declare namespace Api {
  type Paths = import("../../../build/openapi.js").paths;
  type Schemas = import("../../../build/openapi.js").components["schemas"];

  type Advocate = Schemas["AdvocateRow"];
  type Alert = Schemas["AlertRow"];
  type Aspect = Schemas["AspectRow"];
  type Author = Schemas["AuthorRow"];
  type BrandOverview = Schemas["OverviewRow"];
  type BrandScore = Schemas["ScoreRow"];
  type CognitiveLabel = Schemas["LabelRow"];
  type Conversation = Schemas["ConversationRow"];
  type Correction = Schemas["CorrectionRow"];
  type Emotion = Schemas["EmotionRow"];
  type GraphEdge = Schemas["EdgeRow"];
  type GraphNode = Schemas["NodeRow"];
  type Incident = Schemas["IncidentRow"];
  type LastDay = Schemas["LastDay"];
  type Mention = Schemas["MentionRow"];
  type Mover = Schemas["MoverRow"];
  type Neighbourhood = Schemas["Neighbourhood"];
  type SearchPage = Schemas["SearchPage"];
  type Status = Schemas["Status"];
  type Timeline = Schemas["Timeline"];
  type Trend = Schemas["Series"];

  type Label = NonNullable<Mention["label"]>;
  type Verdict = Correction["label"];
  type Series = Trend["scores"];
  /** What mentions, corrections and the brand's own posts have in common. */
  type Quote = Pick<Mention, "author" | "handle" | "created_at" | "text"> & Partial<Omit<Mention, "label">>;

  type Body<Route> = Route extends { get: { responses: { 200: { content: { "application/json": infer Json } } } } }
    ? Json
    : unknown;

  /** The response to a GET of this path. */
  type Response<Path extends string> = `/api/${Path}` extends keyof Paths
    ? Body<Paths[`/api/${Path}`]>
    : Path extends `${infer Route}?${string}`
      ? Response<Route>
      : Path extends `alerts/${string}/timeline`
        ? Body<Paths["/api/alerts/{alert_id}/timeline"]>
        : Path extends `alerts/${string}`
          ? Body<Paths["/api/alerts/{alert_id}"]>
          : unknown;

  /** The websocket's payloads, by message type. OpenAPI does not describe them. */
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
