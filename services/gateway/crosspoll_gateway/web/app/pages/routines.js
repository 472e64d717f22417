import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { capital, count, dotted, percent } from "../lib/words.js";
import { button, field, form } from "../parts/controls.js";
import { empty, hint, lead, list, row, section, tag } from "../parts/lists.js";
import { confirmed, sheet } from "../parts/sheets.js";

export async function render({ reload }) {
  const [{ routines, learning }, places] = await Promise.all([
    api.get("/routines"),
    api.get("/places"),
  ]);
  const importing = ["They come with time, or at once from ", h("code", "crosspoll import"), "."];
  return [
    lead("What crosspoll has learned of your days. You have the last word."),
    learning && h("p.callout", "Your history is still being learned."),
    routines.length
      ? list(routines.map((routine) => routineRow(routine, reload)))
      : empty("No routines yet", importing),
    section(
      "Places",
      places.length
        ? list(places.map((place) => placeRow(place, reload)))
        : empty("No places yet", "They are found in the locations that your phone reports."),
    ),
  ];
}

function routineRow({ id, action, description, confidence, paused }, reload) {
  const change = (how) => api.post(route`/routines/${id}/${how}`).then(reload);
  const forget = async () => {
    const consequence = "It would have to be learned again from the start.";
    if (await confirmed(`Forget “${action}”?`, consequence, "Forget")) await change("forget");
  };
  return row({
    title: capital(action),
    status: paused ? tag("Paused") : tag(`${percent(confidence)} likely`, "good"),
    details: hint(capital(description)),
    controls: [
      button(paused ? "Resume" : "Pause", () => change(paused ? "resume" : "pause"), {
        about: action,
      }),
      button("Forget", forget, { kind: "quiet", about: action }),
    ],
  });
}

function placeRow({ label, named, visits, lastVisit }, reload) {
  const rename = async () => {
    const name = h("input", { name: "label", value: label, required: true, autofocus: true });
    await sheet("Name this place", (close) =>
      form(field("Name", name), "Save", (to) =>
        api.post("/places", { ...to, was: label }).then(close),
      ),
    );
    await reload();
  };
  const forget = async () => {
    const consequence = "It may be found again if you keep going there.";
    if (await confirmed(`Forget “${label}”?`, consequence, "Forget")) {
      await api.delete("/places", { label }).then(reload);
    }
  };
  return row({
    title: label,
    status: !named && tag("A guess"),
    details: hint(dotted(count(visits, "visit"), lastVisit && `last ${when(lastVisit)}`)),
    controls: [
      button("Rename", rename, { about: label }),
      button("Forget", forget, { kind: "quiet", about: label }),
    ],
  });
}
