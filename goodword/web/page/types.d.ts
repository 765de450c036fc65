// Types that the page's modules share. Only the type checker reads this file.

interface VNode {
  tag: string;
  key: unknown;
  props: Props & { class?: string | null };
  children: (VNode | string)[];
}
type Child = VNode | string | number | false | null | undefined | Child[];
type Props = { [name: string]: unknown };

/** The elements of index.html that are more than an HTMLElement. */
interface ElementsById {
  [id: string]: HTMLElement;
  "keys-dialog": HTMLDialogElement;
  "token-dialog": HTMLDialogElement;
  "token-form": HTMLFormElement;
  token: HTMLInputElement;
}

type Time = string | number | Date;
type Query = Record<string, string | number | boolean | string[] | null | undefined>;
type UrlQuery = Record<string, string | undefined>;
type Period = { days?: string; since?: string; until?: string };
type BrandFilter = Period & { brand: string };
type Person = { author: string; source?: string };
/** What a post is counted as. */
type Sentiment = Api.Label | "unscored";
type SelectOption = [value: string, text: string];
type Choice = [text: Child, href: string, isChosen: boolean];

interface Route {
  view: string;
  parts: string[];
  parameters: URLSearchParams;
  query: UrlQuery;
}
type View = (route: Route) => { title?: string; content: Child };

/** `status` is absent where no response came. */
type RequestError = Error & { status?: number };

/** Neither field is set while it loads. */
interface QueryResult<Data> {
  data?: Data;
  error?: RequestError | null;
}

interface Scale {
  ticks: number[];
  y: (value: number) => number;
}

/** A timeline of the API, or one made from a brand's trend. */
type ChartTimeline = Api.Trend & Pick<Api.Timeline, "minutes"> & Partial<Api.Timeline>;
type TooltipRow = [text: string, value: Child, tone?: string];

/** A marker under a chart. It has an `href`, or else a `row` of its own. */
interface ChartFlag {
  ms: number;
  sign: string | number;
  text: string;
  href?: string;
  row?: number;
}

interface ChartOptions {
  maxTicks: number;
  gridlines?: number;
  caption?: string | false;
  hasFlags?: boolean;
  hasInterval?: boolean;
  flags?: ChartFlag[];
  incidents?: Api.Incident[];
}

/** How much a brand's card shows. */
interface CardDetail {
  maxTicks: number;
  scoreGridlines: number;
  volumeGridlines?: number;
  hasCaptions?: boolean;
  hasInterval?: boolean;
}

interface RankingRow {
  text: string;
  value: number;
  href: string;
  shown?: string;
  title?: string;
  tone?: string;
  bar?: Child;
}

interface PostOptions {
  isBrief?: boolean;
  highlight?: string;
  before?: Child;
  action?: Child;
  tag?: string;
  period?: Period;
}
