import { h } from "../lib/dom.js";
import { listedPages } from "../pages.js";
import { icon } from "../parts/icons.js";
import { list } from "../parts/lists.js";

export function render() {
  return list(listedPages().filter(({ place }) => place === "more").map(entry));
}

function entry({ name, title, icon: shape }) {
  return h("li", h("a.entry", { href: `#/${name}` }, icon(shape), h("span", title), icon("next")));
}
