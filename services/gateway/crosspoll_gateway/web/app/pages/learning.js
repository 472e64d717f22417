import { api } from "../lib/api.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { when, whileVisible } from "../lib/time.js";
import { count, dollars, dotted } from "../lib/words.js";
import { button, buttons, disclosure } from "../parts/controls.js";
import * as experience from "../parts/experience.js";
import * as interests from "../parts/interests.js";
import { empty, hint, lead, list, problem, row, section, tag } from "../parts/lists.js";
import * as prompts from "../parts/prompts.js";
import * as trust from "../parts/trust.js";

const POLL_MS = 1500;
const CASES = "an answered question";
const TASKS = {
  ingestion: { title: "Read up on your topics", needs: "a feed, a page or a searchable topic" },
  cleanup: { title: "Tidy the store", needs: "something in the store" },
  patterns: { title: "Find patterns", needs: CASES },
  skills: { title: "Distil skills", needs: CASES },
  prompts: { title: "Try better prompts", needs: CASES },
};

export async function render(visit) {
  const [status, insights, ...parts] = await Promise.all([
    api.get("/learning/status"),
    api.get("/learning/insights"),
    ...[interests, trust, experience, prompts].map((part) => part.render(visit)),
  ]);
  return [
    lead("It learns while you are away and the machine is quiet. What it learned is below, to keep or take back."),
    !status.enabled && switchedOff("Tasks run only when you ask."),
    !status.steer && switchedOff("Trust, experience, skills and prompts have no say in answers."),
    section("Tasks", liveTasks(status, visit)),
    section("What it has learned", inForce(insights.inForce), recent(insights.recent)),
    parts,
  ];
}

const switchedOff = (text) => h("p.callout", text, h("a", { href: "#/settings" }, "Settings"));

const isOpen = (run) => ["waiting", "running"].includes(run?.status);
const isBusy = ({ tasks }) => tasks.some(({ lastRun }) => isOpen(lastRun));

/** Follows the runs in progress, and shows the whole page again once they have all ended. */
function liveTasks(first, { signal, reload }) {
  const container = h("div.stack");
  let shown;
  const show = (status) => {
    if (JSON.stringify(status) === JSON.stringify(shown)) return;
    shown = status;
    keepingFocus(container, () => fill(container, taskList(status, start)));
  };
  const follow = async () => {
    const status = await api.get("/learning/status");
    if (!signal.aborted) await (isBusy(status) ? show(status) : reload());
  };
  const start = (tasks) => api.post("/learning/runs", { tasks }).then(follow);
  // The shell says so when the host cannot be reached.
  whileVisible(() => isBusy(shown) && follow().catch(() => {}), POLL_MS, signal);
  show(first);
  return container;
}

function taskList({ tasks, enabled, today }, start) {
  return [
    list(tasks.map((task) => taskRow(task, enabled, start))),
    hint(`Today learning has spent ${dollars(today.spentUsd)} of ${dollars(today.budgetUsd)}.`),
    buttons(button("Run all now", () => start([]))),
  ];
}

function taskRow({ task, everyHours, lastRun, nextAt, skipped }, enabled, start) {
  const { title, needs } = TASKS[task];
  const ended = !isOpen(lastRun) && lastRun;
  const next = nextAt ? `next ${when(nextAt)}` : enabled && `needs ${needs}`;
  const again = skipped?.times > 1 ? `, ${skipped.times} times in a row` : "";
  return row({
    title,
    status: skipped && !isOpen(lastRun) ? tag("Skipped") : lastRun && outcome(lastRun),
    details: [
      hint(dotted(every(everyHours), ended && `last ${when(ended.time)}`, !isOpen(lastRun) && next)),
      skipped && hint(`Skipped ${when(skipped.time)}${again}. ${skipped.explanation}`),
      ended?.note && hint(ended.note),
      problem(ended?.problem),
    ],
    controls: button("Run", () => start([task]), { about: title }),
  });
}

function outcome({ status, changes }) {
  if (status === "failed") return tag("Failed", "bad");
  if (status !== "done") return tag(status === "running" ? "Running" : "Waiting");
  return changes.length ? tag(count(changes.length, "change"), "good") : tag("No change");
}

function every(hours) {
  const [number, unit] = hours % 24 ? [hours, "hour"] : [hours / 24, "day"];
  return `Every ${number === 1 ? unit : count(number, unit)}`;
}

function inForce(insights) {
  if (!insights.length) return empty("Nothing yet", "Ask questions, and rate the answers.");
  const line = ({ text, undo }) => h("li", h("p", text), undo && hint("Undo: ", h("code", undo)));
  return disclosure(`In force (${insights.length})`, list(insights.map(line)));
}

function recent(runs) {
  const runRow = ({ task, time, changes }) =>
    row({ title: TASKS[task].title, status: tag(when(time)), details: changes.map((c) => hint(c)) });
  return runs.length && disclosure("Recent changes", list(runs.map(runRow)));
}
