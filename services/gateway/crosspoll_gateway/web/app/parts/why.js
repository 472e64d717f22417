// The chain from what was observed to what became of a card.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { person } from "../lib/person.js";
import { when } from "../lib/time.js";
import { capital, channelName, count, dollars, inWords, percent, sentence } from "../lib/words.js";
import { button, disclosure } from "./controls.js";
import { hint } from "./lists.js";
import { sheet } from "./sheets.js";

const TERMS = {
  patternConfidence: "How regular the routine is",
  modelConfidence: "How sure its author was",
  temporalRelevance: "How timely it is",
  historicalAccuracy: "How such cards have fared",
  freshnessBonus: "How fresh it is",
};
const VERDICTS = { approved: "Let through", held: "Held", suppressed: "Stopped" };
const EVIDENCE = {
  wanted: "That counts for this topic.",
  unwanted: "That counts against this topic.",
  ignored: "That counts as ignoring it.",
};

export const whyButton = (card, about) =>
  button("Why?", () => explain(card), { kind: "quiet", about });

async function explain({ id }) {
  const [chain] = await Promise.all([
    api.get(route`/cards/${id}/why`),
    api.post(route`/cards/${id}/seen`, { askedWhy: true }),
  ]);
  const { card, frame } = chain;
  sheet(card.deliveredAt ? "Why this card?" : "Why was it held back?", () => [
    h("blockquote", { dir: "auto" }, card.prediction),
    h(
      "ol.chain",
      { role: "list" },
      link("What was read", frame?.observations.map(reading)),
      link(
        "The situation",
        frame ? [...situation(frame)] : [card.contextFrameId && "It has expired."],
      ),
      link("The reasoning", reasoning(card)),
      link(`${percent(card.confidence)} confident`, score(chain)),
      link("The safety rails", chain.verdicts.flatMap(verdict)),
      link("What happened", [...outcome(chain)]),
    ),
    person.operator && hint(h("a", { href: route`#/chains/${id}` }, "Trace its events in the log")),
  ]);
}

function link(title, lines = []) {
  const shown = lines.filter(Boolean).map((line) => (line instanceof Node ? line : h("p", line)));
  return shown.length && h("li", h("h3", title), shown);
}

const reading = ({ label, readAt }) => `${label}, as of ${when(readAt)}`;

function* situation(frame) {
  const { temporal, calendar, tasks, location, conversation, environment, routine } = frame;
  yield `${capital(temporal.dayOfWeek)} ${inWords(temporal.timeBlock).toLowerCase()}`;
  if (calendar.current) yield `In ${calendar.current.summary}`;
  for (const { summary, start } of calendar.next) yield `Coming: ${summary}, ${when(start)}`;
  if (tasks.dueSoon.length) yield `${count(tasks.dueSoon.length, "task")} due soon`;
  if (tasks.overdue.length) yield `${count(tasks.overdue.length, "task")} overdue`;
  if (tasks.reviews.length) yield `${count(tasks.reviews.length, "review")} waiting`;
  if (location.commuting) yield "On the way";
  else if (location.label) yield `At ${location.label}`;
  if (conversation.activeTopics.length)
    yield `Talking about ${conversation.activeTopics.join(", ")}`;
  if (environment.weather) yield `Weather: ${environment.weather.condition}`;
  for (const { name, text } of environment.signals) yield `${capital(name)}: ${text}`;
  for (const { quote } of frame.priceMoves)
    yield `${quote.ticker} went from ${quote.previousClose} to ${quote.price}`;
  for (const { action, time } of routine.recent.slice(-3)) yield `Lately: ${action}, ${when(time)}`;
}

function reasoning({ reasoning: text, rule, metadata: { modelId }, cost }) {
  const author = modelId
    ? `Written by ${modelId}, for ${dollars(cost.estimatedCostUsd)}.`
    : ["From the rule ", h("code", rule), "."];
  return [text, hint(author)];
}

function score({ card, certain, terms, score: unlearned }) {
  if (certain) return ["It is a fact, not a guess."];
  const isMoved = unlearned !== null && percent(unlearned) !== percent(card.confidence);
  return [
    ...shares(terms),
    isMoved && hint(`Without your past answers it would be ${percent(unlearned)}.`),
  ];
}

export const shares = (byTerm) =>
  Object.entries(byTerm)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => h("p.term", h("span", termName(name)), percent(value)));

const termName = (name) => TERMS[name.replace(/_(.)/g, (_, c) => c.toUpperCase())] ?? inWords(name);

function verdict({ verdict: name, time, checks }) {
  const line = ({ rail, detail, passed }) =>
    h(passed ? "p.hint" : "p.problem", h("strong", `${inWords(rail)}: `), detail);
  const passed = checks.filter((check) => check.passed);
  return [
    `${VERDICTS[name]}, ${when(time)}`,
    ...checks.filter((check) => !check.passed).map(line),
    passed.length && disclosure(`${count(passed.length, "check")} passed`, passed.map(line)),
  ];
}

function* outcome({ card, feedback }) {
  const moments = [
    [`Sent to ${card.channels.map(channelName).join(" and ")}`, card.deliveredAt],
    ["Taken by a device", card.receivedAt],
    ["Seen", card.seenAt],
    ["Put off; due back", card.snoozedUntil],
  ];
  for (const [what, time] of moments) if (time) yield `${what}, ${when(time)}`;
  if (card.pushProblem) yield h("p.problem", card.pushProblem);
  if (card.explanation) yield sentence(card.explanation);
  for (const { outcome: name, rejectionReason, timestamp, evidence } of feedback.slice(0, 1)) {
    const reason = rejectionReason ? ` (${inWords(rejectionReason).toLowerCase()})` : "";
    yield `${inWords(name)}${reason}, ${when(timestamp)}. ${EVIDENCE[evidence] ?? ""}`;
  }
  if (card.result) yield `Its action: ${card.result.report || card.result.outcome}`;
}
