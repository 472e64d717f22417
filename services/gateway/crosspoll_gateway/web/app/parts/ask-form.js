// Where a question is typed. It leads to the page of its case.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { disclosure, field, form, option } from "./controls.js";
import { list } from "./lists.js";

const MODES = { "": "Automatic", solo: "Solo", standard: "Standard", deep: "Deep" };
const AGENTS = {
  "": "All that it needs",
  switchboard: "Switchboard alone",
  research: "Research alone",
  planner: "Planner alone",
  verifier: "Verifier alone",
  synthesizer: "Synthesizer alone",
};

/** `follows` is the id of the case that it follows up. */
export function askForm(label, verb, follows) {
  let key = newKey();
  const question = h("textarea", {
    name: "question",
    rows: 2,
    maxlength: 4000,
    required: true,
    dir: "auto",
    enterkeyhint: "send",
    onkeydown: submitOnEnter,
  });
  const ask = async (values) => {
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    const { id } = await api.post("/cases", { ...given, follows, key });
    location.hash = route`#/cases/${id}`;
  };
  const element = form([field(label, question), disclosure("Options", options())], verb, ask);
  // Sending the same again, after an outage, must not open a second case.
  element.addEventListener("input", () => (key = newKey()));
  return element;
}

// Without https there is no `crypto.randomUUID`.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

function options() {
  const onOff = (name) => h("input", { name, type: "checkbox", role: "switch", value: "true" });
  const pack = { name: "pack", type: "text", placeholder: "Automatic", autocapitalize: "none" };
  return list(
    option("Private", onOff("private"), "Tell no outside search, and no hosted model."),
    option("As of", h("input", { name: "asOf", type: "date" }), "Use nothing from after this day."),
    option("Mode", choice("mode", MODES), "Deep also plans, and compares the sources."),
    option("Domain pack", h("input", pack), "Such as finance or policy."),
    option("Agents", choice("agent", AGENTS)),
    option("Simulate", onOff("simulate"), "Start a simulation from the answer."),
  );
}

function choice(name, labels) {
  const each = Object.entries(labels).map(([value, label]) => h("option", { value }, label));
  return h("select", { name }, each);
}
