import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { count, dotted } from "../lib/words.js";
import { button } from "../parts/controls.js";
import { empty, hint, lead, list, problem, row, section } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { budget } from "../parts/usage.js";

export async function render({ reload }) {
  const model = await api.get("/model");
  const choose = h("a.button.plain", { href: "#/settings" }, "Choose one in Settings");
  return [
    lead("What models have cost. When a budget is used up, reminders and routines go on."),
    list(
      budget("Today", model.today),
      budget("This month", model.month),
      model.deployment && budget("All users this month", model.deployment),
    ),
    section(
      "Model",
      model.chain.length
        ? list(modelRow(model, reload))
        : empty("No model is set", "Nothing is sent to one, and nothing is spent.", choose),
    ),
  ];
}

function modelRow({ chain, callsInADay, lastCall, stoppedUntil }, reload) {
  const check = async () => {
    const { models } = await api.post("/model/check");
    const problems = models.map((model) => model.problem).filter(Boolean);
    notify(problems.join(" ") || "Every model answers.", { isProblem: problems.length > 0 });
    await reload();
  };
  const calls = `${count(callsInADay, "call")} in 24 hours`;
  return row({
    title: chain.join(", then "),
    details: [
      hint(dotted(calls, lastCall && `last ${when(lastCall.time)}`)),
      problem(stoppedUntil && `Stopped until ${when(stoppedUntil)}.`),
      problem(lastCall?.problem),
      problem(lastCall?.embeddingProblem),
    ],
    controls: button("Check, free of charge", check),
  });
}
