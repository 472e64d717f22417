// The first run. Any step can be skipped, and a later visit starts where this one stopped.

import { api } from "../lib/api.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { person } from "../lib/person.js";
import { finishSetup, rememberStep, setupStep } from "../lib/setup.js";
import { addSourceForm, contentsOf, sourceName } from "../parts/add-source.js";
import { button, buttons, field, form } from "../parts/controls.js";
import { hint, lead, list, row, tag } from "../parts/lists.js";
import { isPhone, pairPhone } from "../parts/pairing.js";
import { testCard } from "../parts/test-card.js";

const STEPS = [
  { name: "You", title: "About you", draw: you },
  { name: "Calendar", title: "Add your calendar", draw: calendar },
  { name: "Phone", title: "Pair your phone", draw: phone },
  { name: "Host", title: "Keep the host awake", draw: host },
  { name: "Test", title: "Answer a test card", draw: test },
];

export async function render({ signal, reload }) {
  const index = Math.min(setupStep(), STEPS.length - 1);
  const { title, draw } = STEPS[index];
  const goTo = async (step) => {
    rememberStep(step);
    await reload();
    document.querySelector(".step h2")?.focus();
  };
  const marker = ({ name }, step) =>
    h(
      "li",
      h("button", { "aria-current": step === index && "step", onclick: () => goTo(step) }, name),
    );
  rememberStep(index);
  return [
    lead("crosspoll speaks first, when it has something worth saying. Any step can wait."),
    h("ol.steps", { "aria-label": "Steps", role: "list" }, STEPS.map(marker)),
    h(
      "div.panel.step",
      h("h2", { tabindex: -1 }, title),
      await draw(() => goTo(index + 1), signal),
    ),
  ];
}

const skip = (next) => button("Skip", next, { kind: "quiet" });
const onward = (next) => button("Continue", next, { kind: "primary" });

async function you(next) {
  const { values } = await api.get("/settings");
  const address = h("input", {
    name: "email",
    type: "email",
    multiple: true,
    autocomplete: "email",
    value: values.email.join(","),
  });
  const why = "To see which invitations you accepted. No mail is sent.";
  const save = ({ email }) => api.patch("/settings", { values: { email } }).then(next);
  return [
    h("p", "Your time zone is ", h("strong", person.timezone), ". You can change it in Settings."),
    form(field("Your email address", address, why), "Continue", save, { beside: skip(next) }),
  ];
}

async function calendar(next) {
  const sources = await api.get("/sources");
  const added = (source) =>
    row({
      title: sourceName(source),
      status: tag("Added", "good"),
      details: hint(contentsOf(source)),
    });
  const leave = sources.length ? button("Continue", next) : skip(next);
  return [sources.length && list(sources.map(added)), addSourceForm(next, leave)];
}

async function pairedPhone() {
  return (await api.get("/channels")).find(isPhone);
}

async function phone(next) {
  const pair = async () => {
    fill(step, await pairPhone(), buttons(onward(next))).focus();
  };
  const offer = (await pairedPhone())
    ? [h("p.success", "A phone is paired."), buttons(onward(next), button("Pair again", pair))]
    : [
        h("p", "Cards reach your phone and watch through ntfy, a free app that needs no account."),
        hint("They pass through an ntfy server, which can read them, unless you run your own."),
        buttons(button("Show the QR code", pair, { kind: "primary" }), skip(next)),
      ];
  const step = h("div.stack", { tabindex: -1 }, offer);
  return step;
}

function host(next) {
  return [
    h(
      "p",
      h("strong", "A sleeping host sends nothing. "),
      "While the computer that runs crosspoll is asleep or off, no card comes, not even to your phone.",
    ),
    h("p", "To start crosspoll whenever you log in, run this there:"),
    h("pre", h("code", "crosspoll service install")),
    h("p", "For cards while your laptop is closed, run crosspoll on a machine that stays on."),
    buttons(onward(next)),
  ];
}

async function test(_, signal) {
  const channel = (await pairedPhone())?.channel;
  const finish = () => {
    finishSetup();
    location.hash = "#/today";
  };
  const done = button("Go to Today", finish, { kind: "primary" });
  const onAnswered = () => {
    finishSetup();
    if (done.isConnected) return;
    fill(controls, done);
    if (!document.querySelector("dialog[open]")) done.focus();
  };
  const send = async () => {
    fill(result, await testCard({ channel, signal, onAnswered }));
    keepingFocus(controls, () => fill(controls, button("Send another", send), skip(finish)));
  };
  const result = h(
    "div",
    h("p", `It comes at once, ${channel ? "to your phone and " : ""}to this page.`),
  );
  const controls = buttons(button("Send a test card", send, { kind: "primary" }), skip(finish));
  return [result, controls];
}
