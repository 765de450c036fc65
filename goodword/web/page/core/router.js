// Hash routing: #/view/part/part?name=value. The URL holds all of a view's state.

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** @returns {Route} */
export function route() {
  const [, path = "", search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s) ?? [];
  const [view, ...parts] = path.split("/").map(decoded);
  const parameters = new URLSearchParams(search);
  return { view, parts, parameters, query: Object.fromEntries(parameters) };
}

/**
 * Empty values are left out.
 * A list gives its name once for each value.
 * @param {string} path
 * @param {Query} [query]
 */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value || value === 0 ? [[name, String(value)]] : [])),
  );
  const search = new URLSearchParams(pairs).toString();
  return search ? `${path}?${search}` : path;
}

/** @param {string[]} path @param {Query} [query] */
export const viewUrl = (path, query) => withQuery(`#/${path.map(encodeURIComponent).join("/")}`, query);

/**
 * The current URL, with some of its query changed.
 * @param {Query} changes
 */
export function currentUrlWith(changes) {
  const { view, parts, query } = route();
  return viewUrl([view, ...parts], { ...query, ...changes });
}

/** @param {string} href */
export const navigate = (href) => location.assign(href);

/** @param {string} brand @param {Query} [period] */
export const brandUrl = (brand, period) => viewUrl(["brand", brand], period);
/** @param {Person} person @param {BrandFilter} posts */
export const authorUrl = ({ author, source }, { brand, ...period }) =>
  viewUrl(["author", brand, author], { source, ...period });
/** @param {string} id */
export const incidentUrl = (id) => viewUrl(["incident", id]);
/** @param {Query} filters */
export const postsUrl = (filters) => viewUrl(["search"], filters);
