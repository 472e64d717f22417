// What all users have spent on models, and used of the outside services.

import { h } from "../lib/dom.js";
import { count, dollars, dotted } from "../lib/words.js";
import { disclosure } from "./controls.js";
import { empty, hint, list, meter } from "./lists.js";

const total = (usd) => Object.values(usd).reduce((sum, amount) => sum + amount, 0);
const against = ({ spentUsd, budgetUsd }) => `${dollars(spentUsd)} of ${dollars(budgetUsd)}`;
const each = (amounts, inText) =>
  dotted(...Object.entries(amounts).map(([name, amount]) => `${name} ${inText(amount)}`));

export const budget = (title, used, ...details) =>
  meter(title, against(used), used.spentUsd, used.budgetUsd, details);

export function spend({ month, days, users, otherUsers }) {
  const period = `the last ${days.length} days`;
  return [
    list(budget("All users this month", month)),
    users.length ? [byUser(users, otherUsers, period), byDay(days)] : hint(`Nothing in ${period}.`),
  ];
}

function byUser(users, others, period) {
  const userRow = ({ user, month, today, usd }) =>
    budget(
      `${user}, this month`,
      month,
      hint(`Today: ${each(today, against)}`),
      hint(`In ${period}: ${each(usd, dollars)}`),
    );
  return [list(users.map(userRow)), others && hint(`And ${count(others, "user")} who spent less.`)];
}

function byDay(days) {
  const most = Math.max(...days.map(({ usd }) => total(usd)));
  const format = { weekday: "short", day: "numeric", month: "short", timeZone: "UTC" };
  const dayRow = ({ day, usd }) => {
    const title = new Date(day).toLocaleDateString(undefined, format);
    return meter(title, dollars(total(usd)), total(usd), most, hint(each(usd, dollars)));
  };
  return disclosure("By day, in UTC", list(days.filter(({ usd }) => total(usd)).map(dayRow)));
}

export function allowances(services) {
  if (!services.length) return empty("None has been called", "The count starts at midnight UTC.");
  return list(services.map(allowanceRow));
}

function allowanceRow({ name, calls, daily, byUser }) {
  const whose = hint(each(byUser, String));
  return daily
    ? meter(name, `${calls} of ${count(daily, "call")}`, calls, daily, whose)
    : h("li", h("p.term", h("span.row-title", name), count(calls, "call")), whose);
}
