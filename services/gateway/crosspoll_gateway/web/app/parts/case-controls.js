// What a person can make of a case: rate it, rewrite it, or be rid of it.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, field, form } from "./controls.js";
import { icon } from "./icons.js";
import { hint, panel } from "./lists.js";
import { notify } from "./notices.js";
import { confirmed, sheet } from "./sheets.js";

const RATINGS = [1, 2, 3, 4, 5];

/** A star is saved at once. Then there is room to say why. */
export function ratingPanel({ id, rating, comment }) {
  const save = async (change) => {
    const body = { rating, comment, ...change };
    body.comment = body.comment.trim() || undefined;
    ({ rating, comment } = await api.put(route`/cases/${id}/rating`, body));
    show();
    notify(`Rated ${rating} of 5.`);
  };
  const stars = RATINGS.map((number) => {
    const name = h("span.unseen", `${number} of 5`);
    return button([icon("star"), name], () => save({ rating: number }), { kind: "quiet" });
  });
  const words = h("input", { name: "comment", type: "text", maxlength: 4000, value: comment });
  const why = form(field("Comment", words), "Save comment", save, { kind: "plain" });
  const show = () => {
    stars.forEach((star, index) => (star.ariaPressed = String(RATINGS[index] === rating)));
    why.hidden = !rating;
  };
  show();
  return panel(h("div.stack", h("div.stars", { role: "group", "aria-label": "Rating" }, stars), why));
}

/** `onEdited` is given the case as it then is. */
export function editButton({ id, summary, edited }, onEdited) {
  const edit = async () => {
    const words = edited || summary.replace(/ ?\[\d+\]/g, "");
    const attributes = { name: "text", rows: 8, maxlength: 4000, required: true, autofocus: true };
    const saved = await sheet("Edit the answer", (close) => [
      hint("Your version is kept beside the cited one. Similar edits teach crosspoll your taste."),
      form(field("What it should have said", h("textarea", attributes, words)), "Save", (values) =>
        api.put(route`/cases/${id}/edit`, values).then(close),
      ),
    ]);
    if (!saved) return;
    onEdited(saved);
    notify("Your version is saved, above the answer.");
  };
  return button("Edit the answer…", edit);
}

export function deleteButton({ id }) {
  const remove = async () => {
    const consequence = "Its question, evidence and answer are erased, from the log too.";
    if (!(await confirmed("Delete this case?", consequence, "Delete"))) return;
    await api.delete(route`/cases/${id}`);
    location.replace("#/ask");
    notify("Deleted.");
  };
  return button("Delete…", remove, { kind: "danger" });
}
