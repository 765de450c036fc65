// Views describe elements with `h`, and `render` makes the page match, changing only what differs, so focus,
// selection and scrolling outlive an update. Strings only ever become text nodes: no post can become markup.

const SVG = "http://www.w3.org/2000/svg";
const vnodes = new WeakMap();

export const byId = (id) => document.getElementById(id);

const isProps = (value) => value?.constructor === Object && !("tag" in value);

function flatten(children, flat = []) {
  for (const child of children) {
    if (Array.isArray(child)) flatten(child, flat);
    else if (child || child === 0) flat.push(child.tag ? child : String(child));
  }
  return flat;
}

// h("a.class.names", optional props, ...children). Props are attributes, but for `key`, which tells siblings
// apart, `style`, an object, `value`, and `onclick` and its like. A child can be written as `condition && child`.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const { key, ...props } = isProps(rest[0]) ? rest.shift() : {};
  props.class = flatten([classes, props.class]).join(" ") || null;
  return { tag, key, props, children: flatten(rest) };
}

function setProp(element, name, value, before) {
  if (name === "style") {
    for (const property in { ...before, ...value }) element.style.setProperty(property, value?.[property] ?? null);
  } else if (name.startsWith("on") || name === "value") {
    element[name] = value;
  } else if (value === false || value === null || value === undefined) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}

function update(node, vnode) {
  if (!vnode.tag) {
    if (node.data !== vnode) node.data = vnode;
    return;
  }
  const { tag, key, props, children } = vnode;
  const before = vnodes.get(node)?.props ?? {};
  // Children first, since a select takes a value only from among its options.
  updateChildren(node, children);
  for (const name in before) if (!(name in props)) setProp(node, name, null, before[name]);
  for (const name in props) if (props[name] !== before[name]) setProp(node, name, props[name], before[name]);
  vnodes.set(node, { tag, key, props });
}

function create(parent, { tag }) {
  if (!tag) return document.createTextNode("");
  return tag === "svg" || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
}

const identity = ({ tag, key, props } = {}) => `${tag} ${key ?? props?.class?.split(" ", 1)}`;

export const render = (parent, ...children) => updateChildren(parent, flatten(children));

function updateChildren(parent, wanted) {
  if (!parent.firstChild) {
    for (const child of wanted) update(parent.appendChild(create(parent, child)), child);
    return;
  }
  const reusable = Map.groupBy([...parent.childNodes], (node) => identity(vnodes.get(node)));
  const nodes = wanted.map((child) => reusable.get(identity(child))?.shift() ?? create(parent, child));
  for (const unused of reusable.values()) unused.forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    update(node, wanted[index]);
    if (parent.childNodes[index] === node) return;
    // Moving an element takes its focus away, so those before the focused one move past it instead.
    if (node.contains(document.activeElement))
      while (parent.childNodes[index] !== node) parent.append(parent.childNodes[index]);
    else parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}
