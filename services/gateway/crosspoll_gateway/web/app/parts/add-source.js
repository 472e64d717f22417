// Adding a calendar or a task list, by its link or as a file.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { disclosure, field, form, option } from "./controls.js";
import { notify } from "./notices.js";

const WHERE = {
  "Google Calendar":
    "On the web: Settings, your calendar, Integrate calendar, “Secret address in iCal format”.",
  Outlook: "On the web: Settings, Calendar, Shared calendars, Publish a calendar, the ICS link.",
  iCloud: "In Calendar: share the calendar, switch on Public Calendar, and copy the link.",
  Others: "Look for “subscribe”, “publish” or “export”, and a link or file that ends in .ics.",
};
const KEPT_LOCAL = "Only a model that you run yourself may read it.";

export const sourceName = ({ title, label }) => title || label;

export function contentsOf({ events, tasks, reviews, messages }) {
  return Object.entries({ event: events, task: tasks, review: reviews, message: messages })
    .filter(([, number]) => number)
    .map(([noun, number]) => count(number, noun))
    .join(", ");
}

export function addSourceForm(onAdded, beside) {
  const link = h("input", {
    name: "url",
    inputmode: "url",
    placeholder: "https://… or webcal://…",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const places = Object.entries(WHERE).map(([name, way]) => [h("dt", name), h("dd", way)]);
  const upload = h("input", { name: "file", type: "file" });
  const keepLocal = h("input", { name: "localOnly", type: "checkbox", role: "switch" });
  const fields = [
    field("Calendar link", link, "It is kept in sync, and stored encrypted."),
    disclosure("Where do I find the link?", h("dl", places)),
    field("Or a file", upload, "An .ics, a zip of them or a todo.txt. A file is read once."),
    h("ul", { role: "list" }, option("Keep from hosted models", keepLocal, KEPT_LOCAL)),
  ];
  const save = async (values) => {
    const source = await add(values);
    notify(`Added ${sourceName(source)}: ${contentsOf(source) || "nothing in it yet"}.`);
    await onAdded();
  };
  return form(fields, "Add", save, { beside });
}

function add({ url, file, localOnly: ticked }) {
  const localOnly = Boolean(ticked);
  if (file.name) return api.post("/uploads", file, { name: file.name, localOnly });
  if (url.trim()) return api.post("/sources", { url, localOnly });
  throw new Error("Paste a link, or choose a file.");
}
