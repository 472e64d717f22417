import { h, newId } from "../lib/dom.js";

export const lead = (...text) => h("p.lead", text);

export function section(title, ...content) {
  const id = newId();
  return h("section", { "aria-labelledby": id }, h("h2", { id }, title), content);
}

export const list = (...rows) => h("ul.rows", { role: "list" }, rows);

export const panel = (...content) => h("div.panel", content);

/** `tone` is good, bad or plain. */
export const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);

export const hint = (...text) => h("p.hint", text);

/** The server puts commands between backticks. Not for a person's own text. */
export const withCode = (text) =>
  text.split("`").map((piece, n) => (n % 2 ? h("code", piece) : piece));

export const problem = (text) => text && h("p.problem", text);

export function row({ title, status, details, controls }) {
  return h(
    "li.row",
    h("div.row-text", h("p.row-title", h("bdi", title), status && [" ", status]), details),
    controls && h("div.buttons", controls),
  );
}

/** A row with a bar. `amount` says in words what the bar shows. */
export function meter(title, amount, value, max, ...details) {
  return h(
    "li.budget",
    h("p.term", h("span.row-title", title), amount),
    h("progress", { value, max: max || 1, "aria-label": `${title}: ${amount}` }),
    details,
  );
}

export function empty(title, explanation, action) {
  return h("div.empty", h("p.row-title", title), explanation && hint(explanation), action);
}
