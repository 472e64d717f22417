// The rest of today, tomorrow, and what is due.

import { h, outsideLink } from "../lib/dom.js";
import { clock, day, isPast, when } from "../lib/time.js";
import { capital, count, dotted } from "../lib/words.js";
import { empty, hint, list, row, section, tag } from "./lists.js";

const MOST_NAMES = 3;
const MOST_TASKS = 8;
const RESPONSES = { tentative: "Tentative", unanswered: "Not answered" };

export function agenda({ today, tomorrow, overdue, dueSoon, hasSources }) {
  if (!hasSources) {
    const add = h("a.button.plain", { href: "#/sources" }, "Add a calendar");
    return section("Agenda", empty("No calendar yet", "Your meetings will show here.", add));
  }
  const ahead = today.filter(({ end }) => !isPast(end));
  const tasks = [...dueSoon, ...overdue.map((late) => ({ ...late, isLate: true }))].map(task);
  const unshown = tasks.length - MOST_TASKS;
  return [
    section("Agenda", ahead.length ? list(ahead.map(event)) : empty("Nothing more today")),
    tasks.length &&
      section("Due", list(tasks.slice(0, MOST_TASKS)), unshown > 0 && hint(`And ${unshown} more.`)),
    tomorrow.length && section("Tomorrow", list(tomorrow.map(event))),
  ];
}

export function forecast({ condition, temperatureCelsius, wetFrom, wetCondition, credit }) {
  const temperature = temperatureCelsius === null ? "" : `, ${Math.round(temperatureCelsius)} °C`;
  const coming = wetFrom ? `; ${wetCondition} from ${clock(wetFrom)}` : "";
  return [` · ${capital(condition)}${temperature}${coming} `, credit && h("small", credit)];
}

function event({ summary, start, end, allDay, location, url, response, ...guests }) {
  const isOn = !allDay && isPast(start);
  const details = dotted(RESPONSES[response], location, company(guests));
  return h(
    "li.event",
    h("p.event-time", allDay ? "All day" : [h("time", clock(start)), h("time.hint", clock(end))]),
    h(
      "div.row-text",
      h("p.row-title", h("bdi", summary), isOn && [" ", tag("Now", "good")]),
      details && hint(details),
    ),
    outsideLink(url, "Join", { class: "button quiet", "aria-label": `Join: ${summary}` }),
  );
}

function company({ people, peopleCount }) {
  if (peopleCount > MOST_NAMES) return count(peopleCount, "guest");
  return people.map(({ name, email }) => name || email).join(", ");
}

function task({ title, due, allDay, projects, isLate }) {
  return row({
    title,
    status: isLate && tag("Overdue", "bad"),
    details: hint(dotted(capital(allDay ? day(due) : when(due)), ...projects)),
  });
}
