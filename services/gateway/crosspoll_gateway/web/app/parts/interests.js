import { api, route } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { dotted } from "../lib/words.js";
import { button, field, form, option } from "./controls.js";
import { empty, hint, list, panel, problem, row, section, tag } from "./lists.js";

const KINDS = { topic: "Topic", feed: "Feed", page: "Page" };
const ORIGINS = { watchlist: "From your watchlist", cases: "From your questions" };

export async function render({ reload }) {
  const interests = await api.get("/learning/interests");
  return section(
    "Interests",
    interests.length
      ? list(interests.map((interest) => interestRow(interest, reload)))
      : empty("Nothing is followed", "What you follow is read while you are away, for answers."),
    panel(followForm(reload)),
  );
}

function followForm(reload) {
  const text = h("input", { name: "text", required: true, autocomplete: "off" });
  const help = "A topic goes to the searches that you allow. A feed or a page is read directly.";
  const keepLocal = h("input", { name: "localOnly", type: "checkbox", role: "switch" });
  const fields = [
    field("Topic, or address of a feed or a page", text, help),
    h("ul", { role: "list" }, option("Keep from hosted models", keepLocal, "Not for a topic.")),
  ];
  return form(fields, "Follow", ({ text, localOnly }) =>
    api.post("/learning/interests", { text, localOnly: localOnly ? true : undefined }).then(reload),
  );
}

function interestRow({ id, kind, origin, label, title, checkedAt, ...interest }, reload) {
  const remove = () => api.delete(route`/learning/interests/${id}`).then(reload);
  return row({
    title: title || label,
    status: tag(KINDS[kind]),
    details: [
      hint(
        dotted(
          ORIGINS[origin],
          title && title !== label && label,
          interest.localOnly && "local only",
          checkedAt ? `checked ${when(checkedAt)}` : "not checked yet",
        ),
      ),
      problem(interest.problem.replaceAll("`", "")),
    ],
    controls: button("Remove", remove, { kind: "quiet", about: title || label }),
  });
}
