// Times as the person reads them: in their zone, with dates in the browser's locale.

import { person } from "./person.js";

const DAY_MS = 86_400_000;

function format(instant, options, locale) {
  return new Date(instant).toLocaleString(locale, { timeZone: person.timezone, ...options });
}

// The Swedish locale writes ISO dates.
const dayNumber = (instant) => Date.parse(format(instant, { dateStyle: "short" }, "sv")) / DAY_MS;

// By the 24-hour clock, as the cards themselves are.
export const clock = (instant) => format(instant, { timeStyle: "short" }, "en-GB");

export const preciseClock = (instant) => format(instant, { timeStyle: "medium" }, "en-GB");

export const longDate = (instant) =>
  format(instant, { weekday: "long", day: "numeric", month: "long" });

export const fullDate = (instant) => format(instant, { dateStyle: "medium" });

/** A date with no time is stored as midnight UTC, and is the same day for every reader. */
export const dayPublished = (instant) =>
  Date.parse(instant) % DAY_MS
    ? fullDate(instant)
    : format(instant, { dateStyle: "medium", timeZone: "UTC" });

export function day(instant) {
  const nearby = { "-1": "yesterday", 0: "today", 1: "tomorrow" };
  const distance = dayNumber(instant) - dayNumber(Date.now());
  return nearby[distance] ?? format(instant, { day: "numeric", month: "short" });
}

/** "14:05", or "yesterday 14:05". */
export const when = (instant) =>
  day(instant) === "today" ? clock(instant) : `${day(instant)} ${clock(instant)}`;

export const isPast = (instant) => Date.parse(instant) <= Date.now();

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Calls `tick` now and then while the page is visible, and as it becomes so. */
export function whileVisible(tick, ms, signal) {
  const tickIfVisible = () => document.hidden || tick();
  const timer = setInterval(tickIfVisible, ms);
  document.addEventListener("visibilitychange", tickIfVisible, { signal });
  signal?.addEventListener("abort", () => clearInterval(timer));
}
