import { api } from "../lib/api.js";
import { cards } from "../lib/cards.js";
import { fill, h, keepingFocus, keyedList } from "../lib/dom.js";
import { finishSetup, isSetUp } from "../lib/setup.js";
import { longDate, whileVisible } from "../lib/time.js";
import { agenda, forecast } from "../parts/agenda.js";
import { cardKey, liveCard } from "../parts/card.js";
import { button, buttons } from "../parts/controls.js";
import { empty, lead, list, section } from "../parts/lists.js";
import { pastCard, pastCardKey } from "../parts/past-card.js";

const MOST_RECENT = 8;
const REFRESH_MS = 30_000;

export async function render({ signal, reload }) {
  const [date, schedule] = await theDay(signal);
  return [
    date,
    !isSetUp() && setupReminder(reload),
    h("div.today", waiting(signal), schedule, recent(signal)),
  ];
}

async function theDay(signal) {
  const [date, schedule] = [lead(), h("div.schedule")];
  const show = async () => {
    const day = await api.get("/today");
    fill(date, longDate(Date.now()), day.weather && forecast(day.weather));
    const next = h("div.schedule", agenda(day));
    if (!next.isEqualNode(schedule)) keepingFocus(schedule, () => fill(schedule, ...next.children));
  };
  await show();
  const showQuietly = () => show().catch(() => {});
  whileVisible(showQuietly, REFRESH_MS, signal);
  cards.addEventListener("arrival", showQuietly, { signal });
  return [date, schedule];
}

function waiting(signal) {
  const stack = h("div.stack");
  const showCards = keyedList(stack, cardKey, liveCard);
  const calm = empty("Nothing needs you", "A card will come here when it is worth your while.");
  calm.tabIndex = -1;
  onCards(signal, () => {
    const live = cards.live();
    const hadFocus = stack.contains(document.activeElement);
    showCards(live);
    calm.hidden = live.length > 0;
    // To the card and not its button, or a second Enter would answer what nobody has read.
    if (hadFocus && !stack.contains(document.activeElement)) (stack.firstChild ?? calm).focus();
  });
  return section("For you now", stack, calm);
}

function recent(signal) {
  const rows = list();
  const element = section("Recent", rows);
  const showRows = keyedList(rows, pastCardKey, pastCard);
  onCards(signal, () => {
    const past = cards.recent().slice(0, MOST_RECENT);
    keepingFocus(rows, () => showRows(past));
    element.hidden = !past.length;
  });
  return element;
}

function onCards(signal, show) {
  cards.addEventListener("change", show, { signal });
  show();
}

function setupReminder(reload) {
  const hide = () => {
    finishSetup();
    return reload();
  };
  return h(
    "div.callout",
    h("p", "Add your calendar and your phone, so that cards find you."),
    buttons(
      h("a.button.primary", { href: "#/welcome" }, "Finish setting up"),
      button("Hide", hide, { kind: "quiet" }),
    ),
  );
}
