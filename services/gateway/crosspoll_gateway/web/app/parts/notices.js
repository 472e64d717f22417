import { fill, h } from "../lib/dom.js";

const SHOWN_MS = 6000;

/** Says briefly what happened. It stays while the pointer or the focus is on it. */
export function notify(message, { action, isProblem = false } = {}) {
  const notice = h(isProblem ? "p.notice.failed" : "p.notice", h("span", message), action);
  fill(document.querySelector("#notices"), notice);
  const timer = setInterval(
    () => {
      if (notice.matches(":hover, :focus-within")) return;
      notice.remove();
      clearInterval(timer);
    },
    isProblem || action ? 2 * SHOWN_MS : SHOWN_MS,
  );
}

export const complain = (error) => notify(error.message, { isProblem: true });

export const dropComplaint = () => document.querySelector(".notice.failed")?.remove();

/** For screen readers alone. */
export function announce(message) {
  const line = h("p", message);
  document.querySelector("#announcements").append(line);
  setTimeout(() => line.remove(), SHOWN_MS);
}
