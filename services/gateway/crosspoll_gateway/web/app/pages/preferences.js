import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { capital, count, dotted, inWords, percent, sentence } from "../lib/words.js";
import { button, buttons, disclosure, option } from "../parts/controls.js";
import { empty, hint, lead, list, problem, row, section, tag } from "../parts/lists.js";
import { complain } from "../parts/notices.js";
import { confirmed } from "../parts/sheets.js";

const OWN = "crosspoll";
const LEVELS = {
  ask: "Ask",
  suggest: "Suggest",
  notify: "Act and tell me",
  silent: "Act silently",
};

export async function render({ reload }) {
  const [status, patterns, decisions] = await Promise.all([
    api.get("/intel"),
    api.get("/intel/patterns"),
    api.get("/intel/decisions", { limit: 30 }),
  ]);
  const ofType = (type) => patterns.filter((pattern) => pattern.type === type);
  const anything = patterns.length + status.autonomy.length > 0;
  return [
    lead("What crosspoll has learned from your edits and your plugins. You have the last word."),
    section(
      "Taste",
      patternList(ofType("taste"), reload) ??
        empty("No tastes yet", "Edit three cards in the same way, and the rest will follow."),
      problem(status.problem),
    ),
    section(
      "Workflows",
      patternList(ofType("workflow"), reload) ??
        empty("No workflows yet", "One forms when you run a plugin after another three times."),
    ),
    section(
      "Acting for you",
      list(
        option("At most", capMenu(status.cap, reload), "Whatever has been earned or approved."),
        status.autonomy.map((trust) => trustRow(trust, reload)),
      ),
      hint("One rejection drops a kind of decision back to asking."),
      decisions.length && disclosure("Latest decisions", list(decisions.map(decisionRow))),
    ),
    anything && buttons(button("Forget all this…", () => forgetAll(reload), { kind: "quiet" })),
  ];
}

function patternList(patterns, reload) {
  if (!patterns.length) return null;
  const rows = (...statuses) =>
    patterns.filter(({ status }) => statuses.includes(status)).map((p) => patternRow(p, reload));
  const [applied, forming, ended] = [rows("active", "approved"), rows("candidate"), rows("rejected")];
  const candidates = `${count(forming.length, "candidate")}, not applied yet`;
  return [
    applied.length && list(applied),
    forming.length && (applied.length ? disclosure(candidates, list(forming)) : list(forming)),
    ended.length && disclosure(`${ended.length} rejected or replaced`, list(ended)),
  ];
}

function patternRow(pattern, reload) {
  const { id, description, instruction, status, steps, observations } = pattern;
  const review = (label, approved, kind) =>
    button(label, () => api.post(route`/intel/patterns/${id}/review`, { approved }).then(reload), {
      kind,
      about: description,
    });
  return row({
    title: description,
    status: statusTag(pattern),
    details: [
      !steps.length && hint(instruction),
      hint(dotted(!steps.length && placeOf(pattern), count(observations, "observation"))),
    ],
    controls: [
      status !== "approved" && review("Approve", true),
      status !== "rejected" && review("Reject", false, "quiet"),
    ],
  });
}

function statusTag({ status, confidence, replacedBy }) {
  if (status === "active") return tag(`${percent(confidence)} sure`, "good");
  return tag(replacedBy ? "Replaced" : capital(status), status === "approved" ? "good" : "plain");
}

function placeOf({ plugin, command, company, contact }) {
  if (company || contact) return `Wherever ${contact || company} comes up`;
  if (plugin === "*") return "Everywhere";
  return plugin === OWN ? "Cards and briefs" : `${plugin} ${command}`;
}

const kindOf = ({ plugin, kind }) => (plugin === OWN ? inWords(kind) : `${plugin}: ${kind}`);

function trustRow({ plugin, kind, level, reason }, reload) {
  const grant = (wanted) => api.put("/intel/autonomy", { plugin, kind, level: wanted });
  const also = plugin === OWN ? " To act, it must be allowed under Actions too." : "";
  return option(kindOf({ plugin, kind }), levelMenu(level, grant, reload), sentence(reason) + also);
}

function capMenu(cap, reload) {
  const set = (level) => api.patch("/settings", { values: { "preferences.autonomy_cap": level } });
  return levelMenu(cap, set, reload);
}

function levelMenu(level, save, reload) {
  const onchange = ({ target }) => save(target.value).catch(complain).then(reload);
  const choice = ([value, label]) => h("option", { value, selected: value === level }, label);
  return h("select", { onchange }, Object.entries(LEVELS).map(choice));
}

function decisionRow(decision) {
  const { level, answer, reason, time } = decision;
  return row({
    title: kindOf(decision),
    status: answer && tag(capital(answer), answer === "accepted" ? "good" : "bad"),
    details: hint(dotted(when(time), LEVELS[level], sentence(reason))),
  });
}

async function forgetAll(reload) {
  const consequence = "Tastes, workflows and trust would have to be learned again from the start.";
  if (await confirmed("Forget all this?", consequence, "Forget")) {
    await api.delete("/intel").then(reload);
  }
}
