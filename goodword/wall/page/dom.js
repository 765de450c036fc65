// Every element is made here. Strings only ever become text nodes, so no post can become markup.

export const byId = (id) => document.getElementById(id);

// A child that is false, null or undefined is left out, so that it can be written as `condition && child`.
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const withProperties = Object.assign;

// A post's own address is a link only if it leads to the web.
export function postLink(url, ...children) {
  if (!/^https?:\/\//i.test(url ?? "")) return el("span", "", ...children);
  return withProperties(el("a", "", ...children), { href: url, target: "_blank", rel: "noopener noreferrer" });
}

const drawn = new WeakMap();

// Makes the children of `list` show `rows`. Those that didn't change stay, and keep focus and selection.
export function showRows(list, rows, draw) {
  const kept = new Map([...list.children].map((child) => [drawn.get(child), child]));
  const focusName = list.contains(document.activeElement) && document.activeElement.name;
  const children = rows.map((row) => {
    const content = JSON.stringify(row);
    const child = kept.get(content) ?? draw(row);
    kept.delete(content);
    drawn.set(child, content);
    return child;
  });
  for (const stale of kept.values()) stale.remove();
  children.forEach((child, index) => {
    if (list.children[index] !== child) list.insertBefore(child, list.children[index] ?? null);
  });
  if (focusName) list.querySelector(`[name="${CSS.escape(focusName)}"]`)?.focus({ preventScroll: true });
  list.classList.add("loaded");
}
