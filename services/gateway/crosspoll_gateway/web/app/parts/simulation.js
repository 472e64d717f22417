// A case's simulations: starting one, following it, its report, and asking about that.

import { api, route } from "../lib/api.js";
import { fill, h, keepingFocus, keyedList } from "../lib/dom.js";
import { pause, when } from "../lib/time.js";
import { capital, dotted } from "../lib/words.js";
import { button, buttons, disclosure, field, form } from "./controls.js";
import { hint, problem, section, tag } from "./lists.js";
import { complain } from "./notices.js";

const CHECK_MS = 1500;
const ENGINES = { mirofish: "MiroFish", scenario: "Built-in scenario analysis" };
const TONES = { completed: "good", failed: "bad", refused: "bad" };

const isOpen = ({ status }) => status === "researching" || status === "running";
const isAwaited = (message) => !message.reply && !message.problem;

/** It keeps itself up to date for as long as it is on the page. */
export function simulationsOf(caseId) {
  const stack = h("div.stack");
  const keyOf = (each) => [each.id, each.status, each.percent, each.activity, each.problem].join();
  const show = keyedList(stack, keyOf, (each) => entry(each, refresh));
  const refresh = following(stack, async () => {
    const simulations = await api.get("/simulations", { caseId });
    keepingFocus(stack, () => show(simulations));
    return simulations.some(isOpen);
  });
  refresh();
  return section(
    "Simulations",
    hint("A simulation plays the question forward with invented actors. It is not evidence."),
    stack,
    starter(caseId, refresh),
  );
}

/** Returns a function that calls `load`, and again now and then while that returns true. */
function following(element, load) {
  let latest = 0;
  return async () => {
    const mine = ++latest;
    const again = (error) => error.isOutage || complain(error);
    while (await load().catch(again)) {
      await pause(CHECK_MS);
      if (mine !== latest || !element.isConnected) return;
    }
  };
}

function starter(caseId, refresh) {
  const fields = [
    field(
      "Background",
      h("textarea", { name: "seedText", rows: 3, maxlength: 12_000 }),
      "Optional. It goes to MiroFish or your model, with the question and the quotes.",
    ),
    field("Rounds", h("input", { name: "rounds", type: "number", min: 1, max: 40 }), "Optional."),
  ];
  const start = async ({ seedText, rounds }) => {
    await api.post("/simulations", { caseId, seedText, rounds: Number(rounds) || null });
    details.open = false;
    details.querySelector("summary").focus();
    refresh();
  };
  const details = disclosure("Start a simulation", form(fields, "Start", start));
  return details;
}

function entry(simulation, refresh) {
  const { id, status, activity, percent } = simulation;
  const stop = () => api.post(route`/simulations/${id}/stop`).then(() => void refresh());
  return h(
    "div.panel.stack",
    h(
      "p.row-title",
      dotted(ENGINES[simulation.engine] ?? "Simulation", when(simulation.time)),
      " ",
      tag(capital(status), TONES[status]),
    ),
    isOpen(simulation) && [
      h("p", activity),
      h("progress", { max: 100, value: percent, "aria-label": "Progress" }),
    ],
    simulation.notice && hint(simulation.notice),
    problem(simulation.problem),
    isOpen(simulation) && buttons(button("Stop", stop, { about: "the simulation" })),
    status === "completed" && [report(id), chat(id)],
  );
}

function report(id) {
  const element = h("div.stack");
  const show = ({ label, summary, markdown }) =>
    fill(
      element,
      h("p.callout", label),
      summary && h("p", { dir: "auto" }, summary),
      disclosure("The whole report", h("div.stack", { dir: "auto" }, blocks(markdown))),
    );
  api.get(route`/simulations/${id}/report`).then(show, (error) => fill(element, problem(error.message)));
  return element;
}

/** Headings, lists and paragraphs. Nothing in a report becomes a link, or any other markup. */
function blocks(markdown) {
  const drawn = [];
  for (const line of markdown.replaceAll("**", "").split("\n")) {
    const [, mark = "", text] = /^\s*(?:(#{1,6}|[-*>])\s+)?(.*)$/s.exec(line);
    if (!text) continue;
    if (mark === "-" || mark === "*") {
      if (drawn.at(-1)?.tagName !== "UL") drawn.push(h("ul"));
      drawn.at(-1).append(h("li", text));
    } else drawn.push(h(mark.startsWith("#") ? (mark.length > 2 ? "h4" : "h3") : "p", text));
  }
  return drawn;
}

function chat(id) {
  const path = route`/simulations/${id}/chat`;
  const log = h("div.stack", { role: "log" });
  const show = keyedList(log, (each) => `${each.id} ${isAwaited(each)}`, exchange);
  const refresh = following(log, async () => {
    const messages = await api.get(path);
    show(messages);
    return messages.some(isAwaited);
  });
  const input = h("input", { name: "message", required: true, maxlength: 4000, autocomplete: "off" });
  const send = async ({ message }) => {
    await api.post(path, { message });
    input.value = "";
    refresh();
  };
  refresh();
  return [log, form(field("Ask about this simulation", input), "Send", send, { kind: "plain" })];
}

function exchange(message) {
  return h(
    "div",
    h("p.row-title", h("bdi", message.message)),
    h("div", { dir: "auto" }, blocks(message.reply)),
    isAwaited(message) && hint("Waiting for the reply…"),
    problem(message.problem),
  );
}
