import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { count, dotted, inWords } from "../lib/words.js";
import { button, buttons } from "../parts/controls.js";
import { empty, hint, lead, list, problem, row, section, tag, withCode } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { confirmed } from "../parts/sheets.js";
import { allowances, spend } from "../parts/usage.js";
import { chainForm, chainLink } from "./chain.js";

const MOST_PARKED = 50;

export async function render({ reload }) {
  // Asked first and alone, so that whoever is no operator is told so once.
  const parked = await api.get("/parked");
  const [health, spent, used] = await Promise.all([
    part(services, "/status", "/doctor"),
    part(spend, "/spend"),
    part(allowances, "/allowances"),
  ]);
  return [
    lead("The whole server. It shows whose an event is and when, never what it says."),
    buttons(button("Refresh", reload)),
    section("Parked events", parkedEvents(parked, reload)),
    section("Services", health),
    section("Causal chains", chainForm()),
    section("Model spend", spent),
    section("Outside services today", used),
  ];
}

/** The page is needed most when a server is down, so each part fails alone. */
async function part(draw, ...paths) {
  try {
    return draw(...(await Promise.all(paths.map((path) => api.get(path)))));
  } catch (error) {
    return empty("This could not be read", error.message);
  }
}

function services(status, findings) {
  const troubles = findings.filter(({ level }) => level !== "ok");
  const troubleOf = (name) => troubles.find(({ check }) => check === name);
  const isOfService = ({ check }) => status.services.some(({ name }) => name === check);
  const others = troubles.filter((finding) => !isOfService(finding));
  const last = status.lastSequence;
  return [
    others.length && list(others.map(findingRow)),
    list(status.services.map((service) => serviceRow(service, troubleOf(service.name)))),
    hint("The log is at ", chainLink(last, `event ${last.toLocaleString()}`), "."),
  ];
}

function findingRow({ check, level, detail }) {
  const status = tag(inWords(level), level === "failure" ? "bad" : "plain");
  return row({ title: inWords(check), status, details: hint(withCode(detail)) });
}

function serviceRow({ name, replicas, lagEvents, lagSeconds }, trouble) {
  const ill = replicas.length ? trouble && "In trouble" : "Down";
  const status = ill ? tag(ill, "bad") : tag("Working", "good");
  const lag = lagEvents ? `${count(lagEvents, "event")} behind, ${lagSeconds} s` : "no lag";
  return h(
    "li.service",
    h("p.row-title", h("span", name), " ", status),
    hint(dotted(count(replicas.length, "replica"), lag)),
    problem(trouble && withCode(trouble.detail)),
  );
}

function parkedEvents(events, reload) {
  if (!events.length) return empty("Nothing is parked", "No user waits behind a bad event.");
  const oldest = events.toSorted((a, b) => a.sequence - b.sequence).slice(0, MOST_PARKED);
  return [
    hint("Each holds up its user's later events in that service. Other users go on."),
    list(oldest.map((event) => parkedRow(event, reload))),
    events.length > oldest.length && hint(`And ${events.length - oldest.length} more.`),
    events.length > 1 && buttons(button("Retry all", () => release("retry", {}, reload))),
  ];
}

function parkedRow({ service, user, sequence, eventType, error, since }, reload) {
  const choice = { service, user, sequence };
  const about = `event ${sequence} in ${service}`;
  const skip = async () => {
    const consequence = `${service} will never handle it, and goes on with the next of ${user}.`;
    if (await confirmed(`Skip event ${sequence}?`, consequence, "Skip for good")) {
      await release("skip", choice, reload);
    }
  };
  return h(
    "li.row",
    h(
      "div.row-text",
      h("p.row-title", chainLink(sequence, `${inWords(eventType)}, event ${sequence}`)),
      hint(dotted(`For ${user}`, `in ${service}`, `since ${when(since)}`)),
      problem(error),
    ),
    buttons(
      button("Retry", () => release("retry", choice, reload), { about }),
      button("Skip", skip, { about }),
    ),
  );
}

async function release(how, choice, reload) {
  const { released, parkedAgain } = await api.post(`/parked/${how}`, choice);
  const done = `${how === "retry" ? "Retried" : "Skipped"} ${count(released.length, "event")}.`;
  const again = parkedAgain.length && `${parkedAgain.length} parked again.`;
  await reload();
  notify([done, again].filter(Boolean).join(" "), { isProblem: Boolean(again) });
}
