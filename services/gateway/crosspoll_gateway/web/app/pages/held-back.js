import { api, route } from "../lib/api.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { capital, dotted, sentence } from "../lib/words.js";
import { button, buttons } from "../parts/controls.js";
import { empty, hint, lead, list, row, tag } from "../parts/lists.js";
import { notify } from "../parts/notices.js";
import { whyButton } from "../parts/why.js";

const PAGE = 30;

export async function render() {
  const rows = list();
  const older = buttons(button("Show older", showMore));
  let before;

  async function showMore() {
    const held = await api.get("/cards", { heldBack: true, limit: PAGE, before });
    rows.append(...held.map(heldCard));
    before = held.at(-1)?.id;
    older.hidden = held.length < PAGE;
  }

  await showMore();
  return [
    lead("What was not said, and why."),
    before ? [rows, older] : empty("Nothing was held back", "Every silence is explained here."),
  ];
}

function heldCard(card) {
  const want = async () => {
    const wanted = heldCard(await api.post(route`/cards/${card.id}/wanted`));
    keepingFocus(element, () => fill(element, ...wanted.children));
    notify("Noted. That counts as feedback.");
  };
  const element = row({
    title: card.prediction,
    status: card.status === "pending" && tag("May still come"),
    details: [
      h("p.reason", sentence(card.explanation ?? card.reason)),
      hint(dotted(capital(when(card.timestamp)), ...card.basedOn)),
    ],
    controls: [
      card.wantedAt
        ? tag("You wanted this", "good")
        : button("I'd have wanted this", want, { about: card.title }),
      whyButton(card, card.title),
    ],
  });
  return element;
}
