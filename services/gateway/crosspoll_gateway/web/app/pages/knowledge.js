import { api, route } from "../lib/api.js";
import { fill, h, outsideLink } from "../lib/dom.js";
import { capital, count, dotted, percent } from "../lib/words.js";
import { button, field, form, option } from "../parts/controls.js";
import { empty, hint, lead, list, panel, problem, row, section, tag } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { confirmed } from "../parts/sheets.js";

const SHOWN_AT_ONCE = 100;
const READABLE = ".md,.markdown,.mdx,.txt,.text,.rst,.org,.html,.htm,.pdf";
const LEARNED_KINDS = ["web", "news"];
const FOLDER_TONES = { watching: "good", troubled: "bad", paused: "bad" };
const KEPT_LOCAL = "Only a model that you run yourself may read it.";

export async function render({ reload }) {
  const [documents, folders, learned] = await Promise.all([
    api.get("/knowledge"),
    api.get("/knowledge/folders"),
    api.get("/knowledge/learned", { limit: 1 }),
  ]);
  return [
    lead("The documents and notes that answers can cite."),
    documents.length + learned.total && search(),
    section(
      "Add a page or files",
      panel(addForm(reload)),
      hint("For a whole folder, use ", h("code", "crosspoll knowledge add FOLDER"), "."),
    ),
    folders.length && section("Watched folders", list(folders.map((f) => folderRow(f, reload)))),
    learned.total && learnedSection(learned.total, reload),
    documents.length && section(count(documents.length, "document"), listed(documents, reload)),
  ];
}

function search() {
  const results = h("div", { "aria-live": "polite" });
  const words = h("input", { name: "query", type: "search", required: true, autocomplete: "off" });
  const find = async ({ query }) => {
    const { evidence, failures } = await api.post("/knowledge/searches", { query, limit: 5 });
    fill(
      results,
      failures.map((failure) => problem(`Without the ${failure.source}. ${failure.problem}`)),
      evidence.length ? list(evidence.map(passageRow)) : empty("Nothing was found."),
    );
  };
  return [panel(form(field("Search by words or meaning", words), "Search", find)), results];
}

function passageRow({ kind, title, text, url, relevance, stale }) {
  return row({
    title,
    status: [
      tag(`${percent(relevance)} match`),
      LEARNED_KINDS.includes(kind) && [" ", tag("Learned")],
      stale && [" ", tag("Stale", "bad")],
    ],
    details: [h("p", { dir: "auto" }, text), origin(url)],
  });
}

function addForm(reload) {
  const link = h("input", { name: "url", inputmode: "url", placeholder: "https://…" });
  const upload = h("input", { type: "file", multiple: true, accept: READABLE });
  const keepLocal = h("input", { name: "localOnly", type: "checkbox", role: "switch" });
  const fields = [
    field("Link to a page or a PDF", link, "It is read once. Add it again when it changes."),
    field("Or files", upload, "Markdown, text, HTML or PDF. Each replaces one of the same name."),
    h("ul", { role: "list" }, option("Keep from hosted models", keepLocal, KEPT_LOCAL)),
  ];
  const save = async ({ url, localOnly: ticked }) => {
    const localOnly = ticked ? true : undefined;
    const offers = [...upload.files].map((file) => [
      file.name,
      () => api.post("/knowledge/files", file, { url: file.name, localOnly }),
    ]);
    if (url.trim()) offers.push([url, () => api.post("/knowledge/pages", { url, localOnly })]);
    if (!offers.length) throw new Error("Paste a link, or choose a file.");
    const [added, failed] = [[], []];
    for (const [name, send] of offers) {
      try {
        added.push(await send());
      } catch (error) {
        failed.push(`${name}: ${error.message}`);
      }
    }
    if (!added.length) throw new Error(failed.join(" "));
    await reload();
    const what = added.length === 1 ? added[0].title : count(added.length, "document");
    notify([`${what} can now be found.`, ...failed].join(" "), { isProblem: failed.length > 0 });
  };
  return form(fields, "Add", save);
}

function folderRow(folder, reload) {
  const { id, path, state, problems, localOnly, documents, excluded, unreadable } = folder;
  const stop = async () => {
    const consequence = "Its documents stay, but no longer follow the files.";
    if (await confirmed(`Stop watching ${path}?`, consequence, "Stop watching"))
      await api.delete(route`/knowledge/folders/${id}`).then(reload);
  };
  const facts = [excluded && `${excluded} removed by you`, localOnly && "Local only"];
  return row({
    title: path,
    status: tag(capital(state), FOLDER_TONES[state]),
    details: [
      hint(dotted(count(documents, "document"), ...facts)),
      problems.map((text) => problem(text)),
      unreadable.slice(0, SHOWN_AT_ONCE).map((file) => hint(`${file.path}: ${file.problem}`)),
    ],
    controls: button("Stop watching", stop, { kind: "quiet", about: path }),
  });
}

function learnedSection(total, reload) {
  const [rows, more] = [h("div"), h("div.buttons")];
  const shown = [];
  const showMore = async () => {
    const query = { limit: SHOWN_AT_ONCE, offset: shown.length };
    const page = await api.get("/knowledge/learned", query);
    shown.push(...page.documents.map((held) => documentRow(held, reload)));
    fill(rows, list(shown));
    fill(more, shown.length < page.total && button("Show more", showMore), removeAll);
  };
  const clear = async () => {
    const consequence = "Their text is erased. Your own documents and your interests stay.";
    if (await confirmed(`Remove ${count(total, "learned document")}?`, consequence, "Remove"))
      await api.delete("/knowledge/learned").then(reload);
  };
  const removeAll = button("Remove all", clear, { kind: "quiet", about: "learned documents" });
  fill(more, button("Show them", showMore), removeAll);
  return section(count(total, "learned document"), rows, more);
}

function listed(documents, reload) {
  const rows = list();
  const showMore = () => {
    const next = documents.slice(rows.children.length, rows.children.length + SHOWN_AT_ONCE);
    rows.append(...next.map((held) => documentRow(held, reload)));
    if (rows.children.length === documents.length) fill(more);
  };
  const more = h("div.buttons", button("Show more", showMore));
  showMore();
  return [rows, more];
}

function documentRow(held, reload) {
  const { id, title, kind, url, passages, publishedAt, heldSince, localOnly, warnings } = held;
  const { site, topic, freshness, stale } = held;
  const remove = async () => {
    const consequence = "Its text is erased. Answers that already quote it keep their quotes.";
    if (await confirmed(`Remove ${title}?`, consequence, "Remove"))
      await api.delete(route`/knowledge/${id}`).then(reload);
  };
  const date = publishedAt ? publishedAt.slice(0, 10) : `added ${heldSince.slice(0, 10)}`;
  return row({
    title,
    status: [localOnly && tag("Local only"), stale && [" ", tag("Stale", "bad")]],
    details: [
      hint(dotted(kind === "note" ? "Note" : count(passages, "passage"), date)),
      held.origin === "learned" &&
        hint(dotted(site, topic !== site && topic, `${percent(freshness)} fresh`)),
      origin(url),
      warnings.map((warning) => hint(warning)),
    ],
    controls: button("Remove", remove, { kind: "quiet", about: title }),
  });
}

function origin(url) {
  if (!url) return null;
  return hint(outsideLink(url, url) ?? fileName(url));
}

function fileName(url) {
  const name = url.split("/").at(-1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name; // It is not in UTF-8.
  }
}
