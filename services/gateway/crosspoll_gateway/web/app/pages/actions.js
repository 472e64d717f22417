import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { inWords, percent } from "../lib/words.js";
import { option, toggle } from "../parts/controls.js";
import { hint, lead, list, section } from "../parts/lists.js";
import { notify } from "../parts/notices.js";

export async function render() {
  const [commands, { values }] = await Promise.all([api.get("/actions"), api.get("/settings")]);
  const threshold = percent(values["prediction.auto_execute_confidence"]);
  return [
    lead("A card runs its action when you accept it. Nothing runs unasked unless you say so here."),
    section(
      "May run unasked",
      list(commands.map(commandRow)),
      hint(`Even then, the card must be ${threshold} confident, and you are told what was done.`),
      hint(h("a", { href: "#/preferences" }, "Preferences"), " shows the trust that each has earned."),
    ),
  ];
}

function commandRow({ command, summary, allowed, approved }) {
  const permit = async (unasked) => {
    await api.put(route`/actions/${command}`, { unasked });
    notify(unasked ? "It may now run unasked." : "It will ask first.");
  };
  return option(inWords(command), toggle(allowed && approved, permit), summary);
}
