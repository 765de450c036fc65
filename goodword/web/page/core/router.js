// Addresses: #/view/part/part?name=value. All that a view shows follows from its address.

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

export const address = (path, query) => withQuery(`#/${path.map(encodeURIComponent).join("/")}`, query);

// The present address, with some of its query changed.
export function amended(changes) {
  const { view, parts, query } = route();
  return address([view, ...parts], { ...query, ...changes });
}

export const go = (href) => location.assign(href);

export const brandAddress = (brand, period) => address(["brand", brand], period);
export const authorAddress = (brand, author) => address(["author", brand, author]);
export const incidentAddress = (id) => address(["incident", id]);
export const postsAddress = (filters) => address(["search"], filters);
