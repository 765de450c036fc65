// Views describe elements with `h`, and `render` makes the page match, changing only what differs, so focus,
// selection and scrolling outlive an update. Strings only ever become text nodes: no post can become markup.

const SVG = "http://www.w3.org/2000/svg";
/** @type {WeakMap<Node, Omit<VNode, "children">>} */
const vnodes = new WeakMap();

/**
 * @template {string} Id
 * @param {Id} id
 */
export const byId = (id) => /** @type {ElementsById[Id]} */ (document.getElementById(id));

/** @param {Props | Child} value @returns {value is Props} */
const isProps = (value) => typeof value === "object" && value?.constructor === Object && !("tag" in value);

/** @param {Child[]} children @param {(VNode | string)[]} [flat] */
function flatten(children, flat = []) {
  for (const child of children) {
    if (Array.isArray(child)) flatten(child, flat);
    else if (child || child === 0) flat.push(typeof child === "object" && child.tag ? child : String(child));
  }
  return flat;
}

/**
 * h("a.class.names", optional props, ...children). Props are attributes, but for `key`, which tells siblings
 * apart, `style`, an object, `value`, and `onclick` and its like. A child can be written as `condition && child`.
 * @param {string} selector
 * @param {...(Props | Child)} rest
 * @returns {VNode}
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const { key, ...props } = isProps(rest[0]) ? /** @type {Props} */ (rest.shift()) : {};
  const className = flatten([classes, /** @type {Child} */ (props.class)]).join(" ") || null;
  const children = flatten(/** @type {Child[]} */ (rest));
  return { tag, key, props: Object.assign(props, { class: className }), children };
}

/** @param {HTMLElement | SVGElement} element @param {string} name @param {unknown} value @param {unknown} before */
function setProp(element, name, value, before) {
  if (name === "style") {
    const [old, style] = /** @type {(Record<string, string> | null)[]} */ ([before, value]);
    for (const property in { ...old, ...style }) element.style.setProperty(property, style?.[property] ?? null);
  } else if (name.startsWith("on") || name === "value") {
    Reflect.set(element, name, value);
  } else if (value === false || value === null || value === undefined) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : String(value));
  }
}

/** @param {Node} node @param {VNode | string} vnode */
function update(node, vnode) {
  if (typeof vnode === "string") {
    if (node.nodeValue !== vnode) node.nodeValue = vnode;
    return;
  }
  const { tag, key, props, children } = vnode;
  const element = /** @type {HTMLElement | SVGElement} */ (node);
  const before = vnodes.get(node)?.props ?? {};
  // Children first, since a select takes a value only from among its options.
  updateChildren(element, children);
  for (const name in before) if (!(name in props)) setProp(element, name, null, before[name]);
  for (const name in props) if (props[name] !== before[name]) setProp(element, name, props[name], before[name]);
  vnodes.set(node, { tag, key, props });
}

/** @param {Element} parent @param {VNode | string} vnode */
function create(parent, vnode) {
  if (typeof vnode === "string") return document.createTextNode("");
  const { tag } = vnode;
  return tag === "svg" || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
}

/** @param {Omit<VNode, "children"> | string} [vnode] */
const identity = (vnode) =>
  typeof vnode === "object" ? `${vnode.tag} ${vnode.key ?? vnode.props.class?.split(" ", 1)}` : "#text";

/** @param {Element} parent @param {...Child} children */
export const render = (parent, ...children) => updateChildren(parent, flatten(children));

/** @param {Element} parent @param {(VNode | string)[]} wanted */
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
