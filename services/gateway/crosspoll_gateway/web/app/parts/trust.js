// The sites that have a record, on the Learning page.

import { api, route } from "../lib/api.js";
import { capital, count, dotted } from "../lib/words.js";
import { button } from "./controls.js";
import { empty, hint, list, row, section, tag } from "./lists.js";

const TONES = { trusted: "good", untrusted: "bad" };

export async function render({ reload }) {
  const records = await api.get("/learning/trust");
  const known = records.filter(({ category }) => category !== "unknown");
  const waiting = records.length - known.length;
  return section(
    "Trust in sites",
    known.length
      ? list(known.map((record) => siteRow(record, reload)))
      : empty("No site has a record yet", "It takes three checks against other sources."),
    waiting > 0 && hint(`Checked only once or twice: ${count(waiting, "site")}.`),
  );
}

function siteRow({ site, category, score, verifications }, reload) {
  const reset = () => api.delete(route`/learning/trust/${site}`).then(reload);
  return row({
    title: site,
    status: tag(capital(category), TONES[category]),
    details: hint(dotted(`Score ${score.toFixed(2)}`, count(verifications, "check"))),
    controls: button("Reset", reset, { kind: "quiet", about: site }),
  });
}
