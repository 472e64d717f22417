// A card that waits for an answer.

import { api, route } from "../lib/api.js";
import { cards, isSubtle } from "../lib/cards.js";
import { h, newId, outsideLink } from "../lib/dom.js";
import { reportWhenSeen } from "../lib/sightings.js";
import { clock, when } from "../lib/time.js";
import { capital, percent } from "../lib/words.js";
import { button, buttons, field, form } from "./controls.js";
import { hint } from "./lists.js";
import { notify } from "./notices.js";
import { sheet } from "./sheets.js";
import { whyButton } from "./why.js";

const REASONS = [
  ["Just dismiss", null],
  ["Already done", "already_done"],
  ["Bad timing", "bad_timing"],
  ["Not relevant", "not_relevant"],
  ["Too obvious", "too_obvious"],
  ["Wrong information", "wrong_info"],
  ["Never again", "never_again"],
];
const TOO_LATE = "It had been answered already.";

/** Changes when the card would look different. */
export const cardKey = ({ id, title, prediction, url, tier, runs }) =>
  JSON.stringify([id, title, prediction, url, tier, runs]);

export function liveCard(card) {
  const id = newId();
  // A card without a title of its own is given the start of its text.
  const hasTitle = !card.prediction.startsWith(card.title.replace(/…$/, ""));
  const text = h("p.card-text", { id: !hasTitle && id, dir: "auto" }, withLink(card));
  reportWhenSeen(card, text);
  return h(
    isSubtle(card) ? "article.card.subtle" : "article.card.prominent",
    { "aria-labelledby": id, tabindex: -1 },
    h(
      "p.card-top",
      h(`span.category.${card.urgency}`, capital(card.category)),
      h("time", { datetime: card.timestamp }, when(card.deliveredAt ?? Date.now())),
      !card.caseId && h("span.confidence", `${percent(card.confidence)} confident`),
    ),
    hasTitle && h("h3", { id, dir: "auto" }, card.title),
    text,
    card.runs && h("p.card-runs", "Runs ", h("code", card.runs)),
    card.caseId && h("p", caseLink(card)),
    card.takesNote
      ? noteForm(card)
      : buttons(
          button(card.acceptLabel, () => accept(card), { kind: "primary" }),
          otherAnswers(card),
          !card.caseId && button("Edit", () => edit(card)),
        ),
    h(
      "div.card-bottom",
      hint(card.basedOn.length && `Based on: ${card.basedOn.join(" + ")}`),
      whyButton(card),
    ),
  );
}

export const caseLink = ({ caseId }) =>
  h("a", { href: route`#/cases/${caseId}` }, "Open the brief and its sources");

const otherAnswers = (card) => [
  button("Dismiss", () => dismiss(card)),
  button("Later", () => putOff(card)),
];

function noteForm(card) {
  const line = { name: "text", required: true, maxlength: 4000, autocomplete: "off", dir: "auto" };
  const keep = async ({ text }) => {
    if (cards.get(card.id)?.respondedAt) return notify(TOO_LATE);
    const { status, result } = await cards.answer(card, { answer: "edit", text });
    notify(status === "rejected" ? TOO_LATE : (result?.report ?? "Sent."));
  };
  return form(field("Your note", h("input", line)), card.acceptLabel, keep, {
    beside: otherAnswers(card),
  });
}

/** The card's own address becomes a link that shows its host. No other part of a text does. */
function withLink({ prediction, url }) {
  const link = URL.canParse(url) && outsideLink(url, new URL(url).host);
  if (!link) return prediction;
  const [before, ...after] = prediction.split(url);
  return after.length ? [before, link, after.join(url)] : [prediction, "\n", link];
}

async function accept(card) {
  const { status, action } = await cards.answer(card, { answer: "accept" });
  if (status === "rejected") notify("It had been dismissed already.");
  else if (action.payload.homework) notify("Accepted. The brief will come as a card.");
  else notify("Accepted.");
}

async function putOff(card) {
  const { snoozedUntil, respondedAt } = await cards.answer(card, { answer: "later" });
  if (respondedAt) notify(TOO_LATE);
  else notify(snoozedUntil ? `Put off until ${clock(snoozedUntil)}.` : "Put off.");
}

async function dismiss(card) {
  const reason = await sheet("Why dismiss it?", (close) => [
    h(
      "div.choices",
      REASONS.map(([label, value]) =>
        h(
          "button.plain",
          { type: "button", autofocus: !value, onclick: () => close(value) },
          label,
        ),
      ),
    ),
    hint("Bad timing and already done do not count against the topic. Never again mutes it."),
  ]);
  if (reason === undefined) return;
  const { status } = await cards.answer(card, { answer: "dismiss", reason });
  if (status === "accepted") notify("It had been accepted already.");
  else if (reason !== "never_again") notify("Dismissed.");
  else notify("Muted.", { action: button("Undo", () => unmute(card), { kind: "quiet" }) });
}

async function unmute({ topicKey }) {
  await api.delete("/mutes", { topicKey });
  notify("Unmuted.");
}

async function edit(card) {
  const wording = { name: "text", rows: 4, required: true, maxlength: 4000, autofocus: true };
  const text = await sheet("Edit this card", (close) =>
    form(
      field(
        "What would you have wanted?",
        h("textarea", wording, card.prediction),
        card.runs && "An edited card runs nothing.",
      ),
      "Save",
      (values) => close(values.text),
    ),
  );
  if (!text) return;
  if (cards.get(card.id)?.respondedAt) return notify(TOO_LATE);
  const { status } = await cards.answer(card, { answer: "edit", text });
  notify(status === "rejected" ? TOO_LATE : "Saved.");
}
