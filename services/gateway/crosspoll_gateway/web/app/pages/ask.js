import { api, route } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { when, whileVisible } from "../lib/time.js";
import { capital, count, dotted } from "../lib/words.js";
import { askForm } from "../parts/ask-form.js";
import { button, buttons } from "../parts/controls.js";
import { empty, hint, lead, list, panel, section, tag } from "../parts/lists.js";
import { announce, complain } from "../parts/notices.js";

const PAGE = 20;
const TYPING_MS = 200;
const OPEN_CASES_MS = 2000;

export async function render({ signal }) {
  return [
    lead("Each sentence of an answer comes with a quote from its source."),
    panel(askForm("Your question", "Ask")),
    section("Your cases", await pastCases(signal)),
  ];
}

async function pastCases(signal) {
  const results = h("div.stack");
  const older = buttons(button("Show older", () => load(shown)));
  const search = h("input", {
    type: "search",
    maxlength: 200,
    placeholder: "Search questions and answers",
    "aria-label": "Search your cases",
    oninput: () => {
      clearTimeout(typing);
      typing = setTimeout(() => find().catch(complain), TYPING_MS);
    },
  });
  let shown = [];
  let typing;

  async function load(kept = [], limit = PAGE) {
    const q = search.value;
    const found = await api.get("/cases", { q, limit, before: kept.at(-1)?.id });
    if (q !== search.value) return; // A later search has overtaken it.
    const next = [...kept, ...found];
    older.hidden = found.length < limit;
    search.hidden = !next.length && !q;
    if (next.length && JSON.stringify(next) === JSON.stringify(shown)) return;
    shown = next;
    fill(results, shown.length ? list(shown.map(entry)) : nothing(q));
  }

  async function find() {
    await load();
    announce(`${older.hidden ? "" : "At least "}${count(shown.length, "case")}`);
  }

  function refreshOpenCases() {
    if (!shown.some(({ status }) => status === "open")) return;
    load([], Math.max(PAGE, shown.length)).catch(() => {}); // The shell says if it is offline.
  }

  await load();
  whileVisible(refreshOpenCases, OPEN_CASES_MS, signal);
  return [search, results, older];
}

function nothing(words) {
  return words
    ? empty("No case has those words")
    : empty("No cases yet", "What you ask is kept here, with the briefs that cards prepare.");
}

function entry({ id, time, question, status, cardId, summary, edited, rating }) {
  const state = { open: tag("Working", "good"), refused: tag("Refused", "bad") }[status];
  const gist = edited || summary.replace(/ ?\[\d+\]|^\| Finding .*\n.*|^- |\|/gm, "");
  const facts = dotted(capital(when(time)), cardId && "Brief", rating && `Rated ${rating} of 5`);
  return h(
    "li",
    h(
      "a.case-entry",
      { href: route`#/cases/${id}` },
      h("p.row-title.clamped", { dir: "auto" }, question),
      gist && h("p.hint.clamped", { dir: "auto" }, gist),
      hint(state && [state, " "], facts),
    ),
  );
}
