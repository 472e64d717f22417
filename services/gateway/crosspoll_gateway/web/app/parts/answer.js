// An answer, the quotes that it rests on, and all that should make its reader careful.

import { h, outsideLink } from "../lib/dom.js";
import { dayPublished } from "../lib/time.js";
import { capital, dotted, percent, sentence } from "../lib/words.js";
import { disclosure } from "./controls.js";
import { hint, list, panel, row, section, tag, withCode } from "./lists.js";

const OWN = { document: "Your document", note: "Your note", conversation: "Your conversation" };
const TABLE_TOP = "| Finding | Source |\n|---|---|\n";

export function citedAnswer(answer) {
  const { sources, contradictions, flags, failedSources, removed, plan, notices } = answer;
  const quotes = sources.map((source, index) => numberedQuote(source, source.quote, index + 1));
  return [
    section(
      "Answer",
      panel(h("div.answer-text", summary(answer.summary, quotes)), confidence(answer)),
      notices.map((notice) => hint(notice)),
    ),
    titled("Flagged", flags.map(flagRow)),
    titled("Sources disagree", contradictions.map(contradiction)),
    titled("Sources", quotes),
    titled("Sources that failed", failedSources.map(failureRow)),
    plan && planSections(plan),
    removed.length &&
      disclosure(
        `Removed, as no source bore it out (${removed.length})`,
        list(removed.map(({ text, reason }) => row({ title: text, details: hint(reason) }))),
      ),
  ];
}

export const titled = (title, rows) => rows.length && section(title, list(rows));

export const planSections = ({ actions, openQuestions }) => [
  titled("Suggested next steps (not checked)", actions.map(line)),
  titled("Open questions", openQuestions.map(line)),
];

export const line = (text) => h("li", { dir: "auto" }, text);

export const flagRow = ({ kind, claim, reason }) =>
  row({ title: claim, status: tag(capital(kind), "bad"), details: hint(sentence(reason)) });

export const failureRow = ({ source, problem }) => row({ title: source, details: hint(problem) });

export function numberedQuote(source, words, number) {
  return h("li.quote", { tabindex: -1 }, h("span.marker", String(number)), quote(source, words));
}

function quote({ title, url, kind, publishedAt }, words) {
  // The host comes from the link itself, so that a title cannot pass for another site.
  const link = URL.canParse(url) && outsideLink(url, h("bdi", title || url));
  const written = publishedAt && dayPublished(publishedAt);
  const origin = dotted(OWN[kind], link && new URL(url).host, written);
  return h(
    "figure",
    h("blockquote", { dir: "auto" }, words),
    h("figcaption.hint", link || h("bdi", title), origin && ` · ${origin}`),
  );
}

function contradiction({ first, second }) {
  return h("li.stack", quote(first, first.quote), quote(second, second.quote));
}

/** It is prose, unless the person's taste is for bullets or a table. */
function summary(text, quotes) {
  const cite = (words) => withMarkers(words, quotes);
  const bullet = (each) => h("li", { dir: "auto" }, cite(each.slice(2)));
  const cells = (each) => each.split(/(?<!\\)\|/).slice(1, -1);
  const cell = (words) => h("td", { dir: "auto" }, cite(words.trim().replaceAll("\\|", "|")));
  const lines = text.replace(TABLE_TOP, "").split("\n");
  if (text.startsWith(TABLE_TOP)) {
    const head = h("tr", h("th", "Finding"), h("th", "Source"));
    return h("table", head, lines.map((each) => h("tr", cells(each).map(cell))));
  }
  if (lines.every((each) => each.startsWith("- "))) return h("ul", lines.map(bullet));
  return h("p", { dir: "auto" }, cite(text));
}

// Buttons, since the address's fragment already names the page.
function withMarkers(text, quotes) {
  return text.split(/([^\s[\]]{0,12} ?\[\d+\])/u).map((piece) => {
    const [, lastWord, number] = piece.match(/^(\S*?) ?\[(\d+)\]$/) ?? [];
    const target = quotes[number - 1];
    if (!target) return piece;
    const onclick = () => target.focus();
    const attributes = { type: "button", "aria-label": `Source ${number}`, onclick };
    return h("span.unbroken", lastWord, h("button.marker", attributes, number));
  });
}

function confidence({ confidence: share, uncertaintyFactors, simulationRecommended, method }) {
  const tone = share >= 0.7 ? "good" : share < 0.4 ? "bad" : "plain";
  return h(
    "div.answer-confidence",
    h(
      "p",
      method !== "none" && [tag(`${percent(share)} confident`, tone), " "],
      simulationRecommended && tag("A simulation may help"),
    ),
    uncertaintyFactors.length &&
      h("ul.hint", { "aria-label": "What is uncertain" }, uncertaintyFactors.map(withCode).map(line)),
  );
}
