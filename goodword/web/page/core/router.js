// Hash routing: #/view/part/part?name=value. The URL holds all of a view's state.

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function route() {
  const [, path, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const [view, ...parts] = path.split("/").map(decoded);
  const parameters = new URLSearchParams(search);
  return { view, parts, parameters, query: Object.fromEntries(parameters) };
}

// Empty values are left out.
// A list gives its name once for each value.
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const search = new URLSearchParams(pairs.filter(([, value]) => value || value === 0)).toString();
  return search ? `${path}?${search}` : path;
}

export const viewUrl = (path, query) => withQuery(`#/${path.map(encodeURIComponent).join("/")}`, query);

// The current URL, with some of its query changed.
export function currentUrlWith(changes) {
  const { view, parts, query } = route();
  return viewUrl([view, ...parts], { ...query, ...changes });
}

export const navigate = (href) => location.assign(href);

export const brandUrl = (brand, period) => viewUrl(["brand", brand], period);
export const authorUrl = (brand, author) => viewUrl(["author", brand, author]);
export const incidentUrl = (id) => viewUrl(["incident", id]);
export const postsUrl = (filters) => viewUrl(["search"], filters);
