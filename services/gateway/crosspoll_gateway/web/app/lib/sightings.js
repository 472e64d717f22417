// "Seen" stops a card from going on to the phone, so it is said only of one that has stayed on a
// visible screen for a moment, with nothing in front of it.

import { api, route } from "./api.js";

const GLANCE_MS = 500;
const GLANCES = 2;

const reported = new Set();

/** Watches `element` until the card has been seen, or the element is gone. */
export function reportWhenSeen(card, element) {
  if (card.seenAt || reported.has(card.id)) return;
  let glances = 0;
  let wasShown = false;
  const timer = setInterval(async () => {
    if (reported.has(card.id) || (wasShown && !element.isConnected)) return clearInterval(timer);
    wasShown = element.isConnected;
    glances = isOnScreen(element) ? glances + 1 : 0;
    if (glances !== GLANCES) return;
    await api.post(route`/cards/${card.id}/seen`).then(
      () => reported.add(card.id),
      () => (glances = 0),
    );
  }, GLANCE_MS);
}

function isOnScreen(element) {
  if (document.hidden) return false;
  const { left, top, width, height } = element.getBoundingClientRect();
  const middle = top + Math.min(height, innerHeight) / 2;
  return element.contains(document.elementFromPoint(left + width / 2, middle));
}
