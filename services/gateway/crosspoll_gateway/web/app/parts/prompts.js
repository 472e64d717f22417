// The versions of each prompt: comparing, editing, testing, promoting and rolling back.

import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, count, dotted, percent } from "../lib/words.js";
import { button, buttons, disclosure, field, form } from "./controls.js";
import { hint, list, row, section, tag } from "./lists.js";
import { notify } from "./notices.js";
import { sheet } from "./sheets.js";

const BUILT_IN = 1;
const AUTHORS = { built_in: "Built in", model: "By a model", person: "By you" };
const STATUSES = {
  active: ["In use", "good"],
  testing: ["On trial"],
  won: ["Won its trial", "good"],
  draft: ["Draft"],
  lost: ["Lost its trial"],
  retired: ["Retired"],
  rolled_back: ["Rolled back"],
};
const ELEMENTS = { same: "span", removed: "del", added: "ins" };

const isPast = ({ status }) => ["lost", "retired", "rolled_back"].includes(status);
const titleOf = ({ promptName, version }) => `${capital(promptName)}, version ${version}`;
const pathOf = ({ promptName, version }) => route`/learning/prompts/${promptName}/${version}`;

export async function render({ reload }) {
  const versions = await api.get("/learning/prompts");
  const rows = (some) => list(some.map((each) => entry(each, reload)));
  const past = versions.filter(isPast);
  return section(
    "Prompts",
    hint("What your models are told. A new version is tested on your past cases before it is used."),
    rows(versions.filter((each) => !isPast(each))),
    past.length > 0 && disclosure(count(past.length, "earlier version"), rows(past)),
  );
}

function entry(each, reload) {
  const { promptName, version, status, author, guidance, reason } = each;
  const [isActive, isOwn] = [status === "active", version !== BUILT_IN];
  const control = (label, act) => button(label, act, { about: titleOf(each) });
  const post = (path, done) => async () => {
    await api.post(path);
    notify(done);
    await reload();
  };
  const trial = post(`${pathOf(each)}/trial`, "It will be tested in the next run.");
  const promote = post(`${pathOf(each)}/promotion`, `${titleOf(each)} is in use.`);
  const rollBack = post(route`/learning/prompts/${promptName}/rollback`, "It is rolled back.");
  return row({
    title: titleOf(each),
    status: tag(...STATUSES[status]),
    details: [
      h("p", { dir: "auto" }, guidance),
      hint(dotted(AUTHORS[author], record(each), reason)),
      buttons(
        (isOwn || !isActive) && control("Compare", () => compare(each)),
        control("Edit", () => edit(each, reload)),
        isOwn && !isActive && status !== "testing" && control("Test", trial),
        !isActive && control("Promote", promote),
        isOwn && isActive && control("Roll back", rollBack),
      ),
    ],
  });
}

const record = ({ testCount, winCount, tieCount, winRate }) =>
  testCount > 0 && `Won ${winCount} of ${testCount} (${percent(winRate)}), with ${tieCount} tied`;

async function compare(each) {
  const { old, passages } = await api.get(`${pathOf(each)}/comparison`);
  await sheet(titleOf(each), () => [
    hint(`Beside version ${old.version}. What it takes out is struck through, and what it adds is underlined.`),
    h("p", { dir: "auto" }, passages.map(({ change, text }) => [h(ELEMENTS[change], text), " "])),
  ]);
}

async function edit({ promptName, guidance }, reload) {
  const attributes = { name: "guidance", rows: 8, maxlength: 1500, required: true, autofocus: true };
  const saved = await sheet(`Edit the ${promptName} prompt`, (close) => [
    hint("It is saved as a new version, which changes no answer until it is promoted."),
    form(field("Guidance", h("textarea", attributes, guidance)), "Save", (values) =>
      api.post(route`/learning/prompts/${promptName}`, values).then(close),
    ),
  ]);
  if (!saved) return;
  notify(`Saved as version ${saved.version}.`);
  await reload();
}
