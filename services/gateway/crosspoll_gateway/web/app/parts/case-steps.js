// The steps of a case: as they end, and afterwards with what each one found.

import { h } from "../lib/dom.js";
import { capital, count, dollars, dotted } from "../lib/words.js";
import { failureRow, flagRow, line, numberedQuote, planSections, titled } from "./answer.js";
import { disclosure } from "./controls.js";
import { hint, panel, row, section } from "./lists.js";

const FINDINGS = {
  switchboard: ({ route }) => titled("Because", route.reasons.map(line)),
  research: ({ queries, evidence }) => [
    titled("Searched outside for", queries.map(line)),
    titled(
      "Evidence",
      evidence.map((each, place) => numberedQuote(each, each.text, place + 1)),
    ),
  ],
  planner: ({ plan }) => planSections(plan),
  verifier: ({ claims, flags }) => [
    titled("Claims", claims.map(claimRow)),
    titled("Flagged", flags.map(flagRow)),
  ],
  synthesizer: ({ sentences }) =>
    titled(
      "The draft, before it was checked",
      sentences.map(({ text }) => line(text)),
    ),
};

/** `add` takes a step that has ended, and ignores one that it has. */
export function stepsSoFar(steps) {
  const going = h("li.going", h("h3", "Working…"));
  const element = h("ol.chain", { role: "list", "aria-live": "polite" }, going);
  const known = new Set();
  const add = (step) => {
    if (!known.has(step.step)) going.before(stepItem(step));
    known.add(step.step);
  };
  steps.forEach(add);
  return { element, add };
}

export function stepsInFull(steps) {
  const inFull = (step) => {
    const found = findings(step);
    return stepItem(step, found.length && disclosure(`${capital(step.step)}: details`, found));
  };
  return panel(h("ol.chain", { role: "list" }, steps.map(inFull)));
}

/** Of an agent that was run alone. */
export function loneResult({ steps, inquiry }) {
  const step = steps.find((each) => each.step === inquiry.agent);
  return [section(`${capital(step.step)}, run alone`, panel(step.note)), findings(step)];
}

function stepItem({ step, note, milliseconds, cost }, details) {
  const spent = dotted(
    `${(milliseconds / 1000).toFixed(1)} s`,
    cost.inputTokens && count(cost.inputTokens + cost.outputTokens, "token"),
    cost.microUsd && dollars(cost.microUsd / 1e6),
  );
  return h("li", h("h3", capital(step), " ", h("span.hint", spent)), h("p", note), details);
}

function findings({ step, result }) {
  const failed = titled("Failed", result.failures.map(failureRow));
  return [FINDINGS[step]?.(result), failed].flat().filter(Boolean);
}

function claimRow({ text, evidence, supportedBy, contradictedBy }) {
  const cited = (verb, places) => places.length && `${verb} ${places.map((n) => n + 1).join(", ")}`;
  const verdict = dotted(
    cited("From passage", [evidence]),
    cited("supported by", supportedBy),
    cited("disputed by", contradictedBy),
  );
  return row({ title: text, details: hint(verdict) });
}
