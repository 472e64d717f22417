// The Learning page's skills, and the record that past cases left.

import { api, route } from "../lib/api.js";
import { capital, count, dotted, percent, sentence } from "../lib/words.js";
import { button, buttons, disclosure } from "./controls.js";
import { empty, hint, list, row, section, tag } from "./lists.js";
import { notify } from "./notices.js";
import { confirmed } from "./sheets.js";

const PATTERNS = { domain_expertise: "Pack", preferred_sources: "Site", agent_workflow: "Mode" };

export async function render({ reload }) {
  const [skills, experience] = await Promise.all([
    api.get("/learning/skills"),
    api.get("/learning/experience"),
  ]);
  return [
    section(
      "Skills",
      skills.length
        ? list(skills.map((skill) => skillRow(skill, reload)))
        : empty("No skills yet", "One takes five good answers on a subject."),
    ),
    section("Experience", record(experience, skills.length, reload)),
  ];
}

function skillRow(skill, reload) {
  const isActive = skill.status === "active";
  const title = skill.triggerPatterns.join(" ");
  const change = async () => {
    await api.post(route`/learning/skills/${skill.id}/${isActive ? "retire" : "restore"}`);
    notify(isActive ? "Retired." : "Restored.");
    await reload();
  };
  const record = skill.useCount
    ? dotted(count(skill.useCount, "use"), `${percent(skill.successRate)} success`)
    : "no use counted yet";
  return row({
    title,
    status: tag(capital(skill.status), isActive ? "good" : "plain"),
    details: [
      hint(dotted(effect(skill), record)),
      skill.reason ? hint(sentence(skill.reason)) : [],
    ],
    controls: button(isActive ? "Retire" : "Restore", change, { about: title }),
  });
}

function effect({ mode, pack, preferredSources }) {
  if (mode) return `Takes ${mode} mode`;
  return pack ? `Uses the ${pack} pack` : `Prefers ${preferredSources.join(", ")}`;
}

function record({ tally, routes, prompts, providers, patterns }, skillCount, reload) {
  const reset = async () => {
    const consequence = "Earlier cases will count no longer, and every skill goes. The cases stay.";
    if (!(await confirmed("Reset experience?", consequence, "Reset"))) return;
    await api.delete("/learning/experience");
    notify("Experience was reset.");
    await reload();
  };
  const asked = providers.filter((each) => each.tally.cases);
  if (!tally.cases && !asked.length && !skillCount) {
    return empty("Nothing yet", "Ask some questions, and rate the answers.");
  }
  return [
    tally.cases ? hint(`${share(tally)} succeeded.`) : [],
    part("Routes", routes, (each) => `${capital(each.complexity)} ${each.pack}, in ${each.mode} mode`),
    part("Prompts", prompts, (each) => each.version),
    part("Models", asked, (each) => each.model, "Answered"),
    part("Patterns", patterns, (each) => `${PATTERNS[each.type]}: ${each.name}`),
    buttons(button("Reset experience", reset, { kind: "danger" })),
  ];
}

function part(heading, records, name, verb = "Succeeded") {
  const rows = records.map((each) =>
    row({ title: name(each), details: hint(`${verb} in ${share(each.tally)}`) }),
  );
  return rows.length ? disclosure(heading, list(rows)) : [];
}

const share = ({ successes, cases }) => `${successes} of ${count(cases, "case")}`;
