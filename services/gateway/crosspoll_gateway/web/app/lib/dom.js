// The only way that the app makes elements. A string always becomes text, never markup.

const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";

/** `h("p.hint", { id }, "Text", child)`. Attributes are optional, and falsy children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** A link to another site, or nothing if the address is not http or https. */
export function outsideLink(url, label, attributes = {}) {
  if (!/^https?:\/\//i.test(url)) return null;
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer", ...attributes }, label);
}

let lastId = 0;
export const newId = () => `id-${++lastId}`;

/** If `change` removes the focused control, the one that takes its place gets the focus. */
export function keepingFocus(container, change) {
  const focused = document.activeElement;
  const position = [...container.querySelectorAll(FOCUSABLE)].indexOf(focused);
  change();
  if (position < 0 || focused.isConnected) return;
  const controls = [...container.querySelectorAll(FOCUSABLE)];
  (controls[position] ?? controls.at(-1))?.focus({ preventScroll: true });
}

/**
 * Returns a function that shows a list of items in `container`. An item is drawn again only when
 * its key changes, so that the focus, and a screen reader's place, survive an update.
 */
export function keyedList(container, keyOf, draw) {
  let drawn = new Map();
  return (items) => {
    const next = new Map(items.map((item) => [keyOf(item), drawn.get(keyOf(item)) ?? draw(item)]));
    for (const [key, element] of drawn) if (!next.has(key)) element.remove();
    [...next.values()].forEach((element, index) => {
      const occupant = container.children[index] ?? null;
      if (occupant !== element) container.insertBefore(element, occupant);
    });
    drawn = next;
  };
}
