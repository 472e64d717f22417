import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { dotted } from "../lib/words.js";
import { addSourceForm, contentsOf, sourceName } from "../parts/add-source.js";
import { button, toggle } from "../parts/controls.js";
import { hint, lead, list, panel, problem, row, section, tag } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { confirmed } from "../parts/sheets.js";

const WAYS = { url: "Link", upload: "Uploaded copy", file: "File", push: "Reports by itself" };

export async function render({ reload }) {
  const sources = await api.get("/sources");
  return [
    lead("What crosspoll watches."),
    sources.length && list(sources.map((source) => sourceRow(source, reload))),
    section(
      "Add a calendar or a task list",
      panel(addSourceForm(reload)),
      hint("For accounts, weather and location, see ", h("code", "crosspoll source kinds"), "."),
    ),
  ];
}

function sourceRow(source, reload) {
  const [name, path] = [sourceName(source), route`/sources/${source.id}`];
  const sync = async () => {
    await api.post(`${path}/sync`).finally(reload);
    notify(`${name} is up to date.`);
  };
  const remove = async () => {
    const consequence = "The routines and places that were learned from it stay.";
    if (await confirmed(`Remove ${name}?`, consequence, "Remove"))
      await api.delete(path).then(reload);
  };
  const keepLocal = toggle(source.localOnly, (localOnly) => api.patch(path, { localOnly }));
  const way = WAYS[source.via] ?? source.connector;
  return row({
    title: name,
    status: source.problem ? tag("Failing", "bad") : tag("Working", "good"),
    details: [
      hint(dotted(way, contentsOf(source), `checked ${when(source.checkedAt)}`)),
      problem(source.problem),
      source.warnings.map((warning) => hint(warning)),
      h("label.inline", keepLocal, "Keep from hosted models", h("span.unseen", `: ${name}`)),
    ],
    controls: [
      !["push", "upload"].includes(source.via) && button("Sync", sync, { about: name }),
      button("Remove", remove, { kind: "quiet", about: name }),
    ],
  });
}
