// "Seen" stops a card from going on to the phone, so it is said only of one that has stayed on a
// visible screen for a moment, with nothing in front of it.

import { api, route } from "./api.js";

const GLANCE_MS = 500;
const GLANCES = 2;

/**
 * Watches `element` until the card has been seen, or the element is gone. An earlier sighting does
 * not count, since a card that was put off comes back with its fallbacks.
 */
export function reportWhenSeen(card, element) {
  let glances = 0;
  const timer = setInterval(async () => {
    if (!element.isConnected) return clearInterval(timer);
    glances = isOnScreen(element) ? glances + 1 : 0;
    if (glances !== GLANCES) return;
    await api.post(route`/cards/${card.id}/seen`).then(
      () => clearInterval(timer),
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
