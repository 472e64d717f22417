import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { loadPerson } from "../lib/person.js";
import { inWords } from "../lib/words.js";
import { disclosure, option, toggle } from "../parts/controls.js";
import { hint, lead, list, section } from "../parts/lists.js";
import { complain, notify } from "../parts/notices.js";

// Heading, then key: its label, and perhaps a hint.
const COMMON = {
  You: {
    enabled: ["Send cards", "While this is off, everything is held back."],
    timezone: ["Time zone"],
    email: ["Email addresses", "To see which invitations you accepted."],
  },
  "Quiet hours": {
    "delivery.quiet_hours.enabled": ["Keep quiet hours"],
    "delivery.quiet_hours.start": ["From"],
    "delivery.quiet_hours.end": ["Until"],
    "delivery.urgent_override_quiet": [
      "Meetings may break them",
      "Only those you accepted or made.",
    ],
  },
  Cards: {
    "reminders.meeting_lead_min": ["Minutes before a meeting"],
    "reminders.morning_brief_at": ["Morning brief"],
    "delivery.snooze_min": ["Minutes that Later waits"],
    "safety.max_per_hour": ["Most cards in an hour"],
    "safety.max_per_day": ["Most cards in a day"],
    "prediction.min_confidence": ["Least confidence", "From 0 to 1. Facts always pass."],
  },
  Model: {
    "prediction.model": ["Models", "Such as claude-haiku. With none, nothing is sent to one."],
    "safety.daily_budget_usd": ["Dollars a day"],
    "safety.monthly_budget_usd": ["Dollars a month"],
  },
};

const UNITS = { sec: "seconds", min: "minutes", usd: "dollars" };

export async function render() {
  const settings = await api.get("/settings");
  const common = Object.assign({}, ...Object.values(COMMON));
  const others = Object.keys(settings.values).filter((key) => !(key in common));
  const groups = [...new Set(others.map(groupOf))];
  const rows = (keys) => list(keys.map((key) => setting(key, common[key], settings)));
  return [
    lead("Each change is saved as you make it. Clear a box to go back to its default."),
    Object.entries(COMMON).map(([title, keys]) => section(title, rows(Object.keys(keys)))),
    disclosure(
      "All settings",
      hint("The manual's page on configuration says what each of these does."),
      groups.map((group) =>
        section(inWords(group), rows(others.filter((key) => groupOf(key) === group))),
      ),
    ),
  ];
}

const groupOf = (key) => key.split(".")[0];

function labelOf(key) {
  const [, name, unit] = key.match(/^(?:\w+\.)?(.+?)(?:_(sec|min|hours|days|usd|percent))?$/);
  return unit ? `${inWords(name)} (${UNITS[unit] ?? unit})` : inWords(name);
}

function setting(key, words, { values, chosen }) {
  const [label, note] = words ?? [labelOf(key)];
  if (key === "timezone") return option(label, zoneMenu(chosen.includes(key) && values[key]));
  const isSwitch = typeof values[key] === "boolean";
  const control = isSwitch ? toggle(values[key], (isOn) => save(key, isOn)) : box(key, values[key]);
  return option(label, control, note);
}

function box(key, value) {
  const isClock = /(_at|\.start|\.end)$/.test(key);
  const type = typeof value === "number" ? "number" : isClock ? "time" : "text";
  const input = h("input", { type, step: type === "number" && "any", autocapitalize: "off" });
  const show = (saved) => (input.value = input.defaultValue = [saved].flat().join(", "));
  const commit = async () => {
    if (input.value === input.defaultValue) return;
    try {
      if (input.validity.badInput) throw new Error(`That is not a ${type}.`);
      show(await save(key, input.value));
    } catch (error) {
      input.value = input.defaultValue;
      complain(error);
    }
  };
  // Not on "change", which a time fires at every digit.
  input.addEventListener("blur", commit);
  input.addEventListener("keydown", (event) => event.key === "Enter" && commit());
  show(value);
  return input;
}

function zoneMenu(pinned) {
  const zones = new Set([pinned || "UTC", "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return h(
    "select",
    { onchange: ({ target }) => save("timezone", target.value).then(loadPerson).catch(complain) },
    h("option", { value: "" }, "Follow my devices"),
    [...zones].map((zone) => h("option", { selected: zone === pinned }, zone)),
  );
}

async function save(key, value) {
  const edit = value === "" ? { reset: [key] } : { values: { [key]: value } };
  const { values } = await api.patch("/settings", edit);
  notify("Saved.");
  return values[key];
}
