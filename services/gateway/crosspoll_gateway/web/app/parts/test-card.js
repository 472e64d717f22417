// Sending a test card, and following it until it is answered on any device.

import { api } from "../lib/api.js";
import { cards } from "../lib/cards.js";
import { fill, h, keyedList } from "../lib/dom.js";
import { whileVisible } from "../lib/time.js";
import { channelName, sentence } from "../lib/words.js";
import { cardKey, liveCard } from "./card.js";
import { hint, problem } from "./lists.js";

const CHECK_MS = 2000;

/** It follows the card until `signal` aborts. Without a `channel`, it takes the usual route. */
export async function testCard({ channel, signal, onAnswered }) {
  const { id } = await api.post("/test-cards", undefined, { channel });
  const [status, stack] = [h("div", { role: "status" }), h("div.stack")];
  const showCards = keyedList(stack, cardKey, liveCard);
  const show = () => {
    const card = cards.get(id);
    showCards(card && cards.isLive(card) ? [card] : []);
    const trouble = card?.pushProblem && sentence(card.pushProblem);
    const next = h("div", progress(card, channel), problem(trouble));
    if (next.textContent !== status.textContent) fill(status, ...next.children);
    if (card?.respondedAt) onAnswered?.();
  };
  cards.addEventListener("change", show, { signal });
  whileVisible(cards.refreshQuietly, CHECK_MS, signal); // A failed push is no delivery.
  show();
  return h("div.stack", status, stack);
}

function progress(card, channel) {
  if (!card) return h("p", "Sending…");
  if (card.respondedAt) {
    // It may have been answered on this page, which proves nothing about the channel.
    const doubt =
      channel && hint(`If it never showed on ${channelName(channel)}, pair that again.`);
    return [h("p.success", "You answered it."), doubt];
  }
  if (!cards.isLive(card)) return h("p", "It is no longer waiting.");
  if (card.pushProblem) return h("p", "A try at sending it failed.");
  return h("p", channel ? `Sent to ${channelName(channel)}. Answer it there, or here.` : "Sent.");
}
