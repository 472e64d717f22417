import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { count, dotted, percent } from "../lib/words.js";
import { button, field, form } from "../parts/controls.js";
import {
  empty,
  hint,
  lead,
  list,
  panel,
  problem,
  row,
  section,
  tag,
  withCode,
} from "../parts/lists.js";

const VERDICTS = { held: ["Held", "good"], missed: ["Missed", "bad"], void: ["Void"] };

export async function render({ reload }) {
  const [watchlist, { record, ranges }] = await Promise.all([
    api.get("/watchlist"),
    api.get("/forecasts"),
  ]);
  const { tickers, most, largeMovePercent } = watchlist;
  return [
    lead(`When a price that you watch moves ${largeMovePercent}% in a day, you get a card.`),
    watchlist.problem && h("div.callout", h("p", withCode(watchlist.problem))),
    tickers.length && list(tickers.map((watched) => watchedRow(watched, reload))),
    section("Watch a ticker", panel(watchForm(most, reload))),
    section(
      "How the ranges have fared",
      record.length
        ? list(record.map(recordRow))
        : empty("No ranges yet", "Ask for a share's price forecast, and it is scored here."),
      hint("A range says how far a price may move, not which way. It is not advice."),
    ),
    ranges.length && section("Latest ranges", list(ranges.map(rangeRow))),
  ];
}

function watchForm(most, reload) {
  const ticker = h("input", {
    name: "ticker",
    required: true,
    autocapitalize: "characters",
    autocomplete: "off",
  });
  return form(field("Ticker", ticker, `Such as AAPL or BRK-B. Up to ${most}.`), "Watch", (values) =>
    api.post("/watchlist", values).then(reload),
  );
}

function watchedRow({ ticker, quote, changePercent: change, nextCheckAt, ...watched }, reload) {
  const remove = () => api.delete(route`/watchlist/${ticker}`).then(reload);
  const signed = quote && `${change > 0 ? "+" : ""}${change.toFixed(2)}%`;
  const last = quote ? `${price(quote.price)} on ${date(quote.day)}` : "No price yet";
  return row({
    title: ticker,
    status: quote && tag(signed, ["bad", "plain", "good"][Math.sign(change) + 1]),
    details: [
      hint(dotted(last, nextCheckAt && `next check ${when(nextCheckAt)}`)),
      problem(watched.problem),
    ],
    controls: button("Remove", remove, { kind: "quiet", about: ticker }),
  });
}

function recordRow({ horizonDays, held, missed, void: voided, waiting }) {
  const scored = held + missed;
  return row({
    title: `${count(horizonDays, "trading day")} ahead`,
    status: scored > 0 && tag(`${percent(held / scored)} held`),
    details: hint(
      dotted(`${held} held`, `${missed} missed`, voided && `${voided} void`, `${waiting} waiting`),
    ),
  });
}

function rangeRow({ ticker, day, close, until, low, high, probability, outcome }) {
  return row({
    title: `${ticker}: ${price(low)} to ${price(high)} on ${date(until)}`,
    status: outcome ? tag(...VERDICTS[outcome.verdict]) : tag("Waiting"),
    details: hint(
      dotted(
        `${percent(probability)} chance`,
        `from ${price(close)} on ${date(day)}`,
        outcome && (outcome.reason || `closed at ${price(outcome.close)}`),
      ),
    ),
  });
}

const price = (amount) => amount.toFixed(amount < 1 ? 4 : 2);

// A trading day is the exchange's, and does not shift with the reader's zone.
const date = (day) =>
  new Date(day).toLocaleDateString(undefined, { timeZone: "UTC", day: "numeric", month: "short" });
