// What caused an event and what it caused, at #/chains/ID.

import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day, preciseClock } from "../lib/time.js";
import { count, dotted, inWords } from "../lib/words.js";
import { field, form } from "../parts/controls.js";
import { hint, lead, panel, problem, section, tag } from "../parts/lists.js";

const NO_BREAK = "\u00a0";

export const chainLink = (id, label) => h("a", { href: `#/chains/${id}` }, label);

export function chainForm() {
  const plain = { type: "text", autocapitalize: "none", autocomplete: "off", spellcheck: "false" };
  const fields = [
    field(
      "Event, card or correlation",
      h("input", { ...plain, name: "id", required: true, maxlength: 50 }),
      "An event's number, or a whole id.",
    ),
    field("User", h("input", { ...plain, name: "user" }), "Needed only for an id from long ago."),
  ];
  const show = async ({ id, user }) => {
    const { focus } = await api.get("/chain", { id, user: user.trim() || undefined });
    location.hash = `#/chains/${focus}`;
  };
  return panel(form(fields, "Show the chain", show));
}

export async function render({ id }) {
  try {
    return explained(await api.get("/chain", { id }));
  } catch (error) {
    if (![404, 422].includes(error.status)) throw error;
    return [lead(error.message), chainForm()];
  }
}

function explained({ correlationId, focus, events, leftOut }) {
  const { user, time } = events.find(({ sequence }) => sequence === focus);
  const event = [`event ${focus} of ${user}`, time && day(time)].filter(Boolean).join(", ");
  const command = `crosspoll events export --correlation ${correlationId}`;
  return [
    lead(`What led to ${event}, and what followed.`),
    panel(tree(events, focus)),
    leftOut && hint(`${count(leftOut, "more distant event")} left out.`),
    correlationId && hint("With their content: ", h("code", command)),
    section("Another chain", chainForm()),
  ];
}

function tree(events, focus) {
  const known = new Map(events.map((event) => [event.sequence, event]));
  const effects = Map.groupBy(events, ({ cause }) => (known.has(cause) ? cause : null));
  const owner = known.get(focus).user;
  const effectsOf = ({ sequence }) => effects.get(sequence) ?? [];
  const line = (event, ...rest) => step(event, known.get(event.cause), owner, focus, rest);

  // Only a fork indents, or a long chain would run off a phone's screen.
  function branch(first) {
    const run = [first];
    while (effectsOf(run.at(-1)).length === 1) run.push(effectsOf(run.at(-1))[0]);
    const last = run.pop();
    const fork = line(last, effectsOf(last).map(branch));
    return h("ol", { role: "list" }, [...run.map((event) => line(event)), fork]);
  }
  return h("div.causes", (effects.get(null) ?? []).map(branch));
}

function step({ sequence, user, type, time, source, note }, cause, owner, focus, branches) {
  const after = time && cause?.time && `${delay(cause.time, time)} after ${cause.sequence}`;
  const facts = [
    `Event ${sequence}`,
    source,
    user !== owner && `for ${user}`,
    time ? preciseClock(time) : "unreadable",
    after?.replaceAll(" ", NO_BREAK),
  ];
  const isFocus = sequence === focus;
  return h(
    "li",
    { "aria-current": isFocus && "true" },
    h("p.row-title", inWords(type), isFocus && [" ", tag("This event", "good")]),
    hint(dotted(...facts)),
    type === "event_parked" ? problem(note) : note && hint(note),
    branches,
  );
}

function delay(from, to) {
  const ms = Math.max(Date.parse(to) - Date.parse(from), 0);
  if (ms < 1000) return `${ms} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}
