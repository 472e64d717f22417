// Sending a test card, and following it until it is answered on any device.

import { api } from "../lib/api.js";
import { cards } from "../lib/cards.js";
import { fill, h, keyedList } from "../lib/dom.js";
import { whileVisible } from "../lib/time.js";
import { channelName, sentence } from "../lib/words.js";
import { cardKey, liveCard } from "./card.js";
import { problem } from "./lists.js";

const CHECK_MS = 2000;

/** It follows the card until `signal` aborts. Without a `channel`, it takes the usual route. */
export async function testCard({ channel, signal, onAnswered }) {
  const { id } = await api.post("/test-cards", undefined, { channel });
  const [status, stack] = [h("div", { role: "status" }), h("div.stack")];
  const showCards = keyedList(stack, cardKey, liveCard);
  const show = () => {
    const card = cards.get(id);
    showCards(card && cards.isLive(card) ? [card] : []);
    const next = h("div", progress(card, channel));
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
  if (card.respondedAt) return h("p.success", "You answered it, so cards reach you.");
  if (!cards.isLive(card)) return h("p", "It is no longer waiting. Send another if you like.");
  const where = channel ? `Sent to ${channelName(channel)}. Answer it there, or here.` : "Answer it.";
  return [h("p", where), problem(card.pushProblem && sentence(card.pushProblem))];
}
