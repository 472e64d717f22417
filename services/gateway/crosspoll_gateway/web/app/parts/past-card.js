// A card that no longer waits, and what became of it.

import { isPast, when } from "../lib/time.js";
import { capital, dotted, sentence } from "../lib/words.js";
import { caseLink } from "./card.js";
import { hint, problem, row, tag } from "./lists.js";
import { whyButton } from "./why.js";

const ANSWERED = { accepted: "Accepted", rejected: "Dismissed", auto_executed: "Ran unasked" };
const RESULTS = { running: "Running…", done: "Done", failed: "Failed", unknown: "Outcome unknown" };

/** Changes when the row would look different, as it does once "today" is yesterday. */
export const pastCardKey = (card) =>
  JSON.stringify([
    card.id,
    card.title,
    statusOf(card),
    when(card.deliveredAt),
    card.result,
    card.pushProblem,
  ]);

export function pastCard(card) {
  const [status, tone] = statusOf(card);
  return row({
    title: card.title || card.prediction,
    details: [
      hint(tag(status, tone), " ", capital(when(card.deliveredAt))),
      card.result && result(card),
      card.caseId && hint(caseLink(card)),
      // Even if it was received: a hidden tab or the terminal of `up` takes every card.
      wentUnnoticed(card) && problem(card.pushProblem && sentence(card.pushProblem)),
    ],
    controls: whyButton(card, card.title),
  });
}

const wentUnnoticed = (card) => !card.seenAt && !card.respondedAt;

const reachedNobody = (card) => !card.receivedAt && wentUnnoticed(card);

function statusOf(card) {
  const { status, reason, snoozedUntil, expiresAt, seenAt } = card;
  if (status in ANSWERED) return [ANSWERED[status], status === "rejected" ? "plain" : "good"];
  if (status === "pending" && !isPast(expiresAt)) {
    return [snoozedUntil ? `Back at ${when(snoozedUntil)}` : "Put off"];
  }
  if (reachedNobody(card)) return ["Reached nobody", "bad"];
  if (reason === "withdrawn") return ["No longer true"];
  return [seenAt ? "Expired" : "Expired unseen"];
}

function result({ action, result: { outcome, report } }) {
  // Its report says that a brief will come, and is not changed when it has.
  if (outcome === "done" && action.payload.homework) return hint("You asked for a brief.");
  const text = dotted(RESULTS[outcome], report);
  return ["failed", "unknown"].includes(outcome) ? problem(text) : hint(text);
}
