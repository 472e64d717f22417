// A line chart of shares. Both coordinates of a point run from 0 to 1.

import { percent } from "../lib/words.js";

const [WIDTH, HEIGHT] = [320, 220];
const [LEFT, RIGHT, TOP, BOTTOM] = [46, 304, 10, 184];
// A share of fewer is mostly luck, and a line through it would zigzag.
const FEWEST_ON_THE_LINE = 10;
export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

const across = (x) => LEFT + x * (RIGHT - LEFT);
const up = (y) => BOTTOM - y * (BOTTOM - TOP);
const through = (points) => `M${points.map(({ x, y }) => `${across(x)} ${up(y)}`).join("L")}`;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const label = (text, x, y, more) => shape("text", { x, y, "text-anchor": "middle", ...more }, text);

/** A point is `{ x, y, outcomes, words, faint }`, and a tick `{ x, text }`. */
export function chart({ name, points, ticks, xName, yName, diagonal = false }) {
  const description = `${name}. ${points.map(({ words }) => words).join(". ")}`;
  const joined = points.filter(({ outcomes }) => outcomes >= FEWEST_ON_THE_LINE);
  const dot = ({ x, y, outcomes, words, faint }) =>
    shape(
      "circle",
      { cx: across(x), cy: up(y), r: 1.5 + 1.5 * Math.log10(outcomes), class: faint ? "faint" : "" },
      shape("title", {}, words),
    );
  return shape(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
    QUARTERS.map((y) => shape("path", { class: "grid", d: `M${LEFT} ${up(y)}H${RIGHT}` })),
    QUARTERS.map((y) => label(percent(y), LEFT - 6, up(y) + 4, { "text-anchor": "end" })),
    ticks.map(({ x, text }) => label(text, across(x), BOTTOM + 16)),
    label(xName, across(0.5), HEIGHT - 3),
    label(yName, -up(0.5), 6, { transform: "rotate(-90)" }),
    diagonal && shape("path", { class: "ideal", d: `M${LEFT} ${BOTTOM}L${RIGHT} ${TOP}` }),
    joined.length && shape("path", { class: "series", d: through(joined) }),
    points.map(dot),
  );
}
