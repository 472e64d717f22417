import { api, route } from "../lib/api.js";
import { followCase } from "../lib/cases.js";
import { fill, h, keepingFocus } from "../lib/dom.js";
import { fullDate, when } from "../lib/time.js";
import { capital, dollars, dotted } from "../lib/words.js";
import { citedAnswer } from "../parts/answer.js";
import { askForm } from "../parts/ask-form.js";
import { deleteButton, editButton, ratingPanel } from "../parts/case-controls.js";
import { loneResult, stepsInFull, stepsSoFar } from "../parts/case-steps.js";
import { buttons, disclosure } from "../parts/controls.js";
import { empty, hint, panel, section } from "../parts/lists.js";
import { announce } from "../parts/notices.js";
import { simulationsOf } from "../parts/simulation.js";

const LONGEST_HEADLINE = 120;

export async function render({ id, signal }) {
  const page = h("div.case");
  const show = (now) => keepingFocus(page, () => fill(page, heading(now), body(now)));
  const body = (now) => BODIES[now.status](now, { signal, show, page });
  try {
    show(await api.get(route`/cases/${id}`));
  } catch (error) {
    if (error.status !== 404) throw error;
    return gone();
  }
  return page;
}

const BODIES = { open: working, answered, refused };

function heading({ question, time, inquiry, cardId, route: taken, answer, cost }) {
  const facts = dotted(
    capital(when(time)),
    cardId && "Brief",
    inquiry.asOf && `As of ${fullDate(inquiry.asOf)}`,
    inquiry.private && "Private",
    taken && `${capital(taken.executionMode)} mode, ${taken.domainPack} pack`,
    answer?.model,
    cost.microUsd && dollars(cost.microUsd / 1e6),
  );
  const earlier = inquiry.earlier.at(-1)?.question;
  return h(
    "header",
    h(question.length > LONGEST_HEADLINE ? "h2.lengthy" : "h2", { dir: "auto" }, question),
    hint(facts),
    earlier && hint("Follows ", h("a", { href: route`#/cases/${inquiry.follows}` }, earlier)),
  );
}

function working(open, { signal, show, page }) {
  const progress = stepsSoFar(open.steps);
  followCase(open.id, progress.add, signal).then(
    (closed) => {
      if (!closed) return;
      show(closed);
      announce("The answer is ready.");
    },
    (error) => fill(page, error.status === 404 ? gone() : empty(error.message)),
  );
  return [
    panel(progress.element),
    hint("You can leave: the work goes on. The first question waits for models to download."),
    buttons(deleteButton(open)),
  ];
}

function answered(closed, { show }) {
  const { id, answer, edited, steps } = closed;
  return [
    edited && section("Your version", panel(h("p.answer-text", { dir: "auto" }, edited))),
    answer ? citedAnswer(answer) : loneResult(closed),
    section("Follow up", panel(askForm("Your next question", "Follow up", id))),
    section("Was it useful?", ratingPanel(closed)),
    answer && simulationsOf(id),
    disclosure("How it was answered", stepsInFull(steps)),
    buttons(answer && editButton(closed, show), deleteButton(closed)),
  ];
}

function refused(closed) {
  return [empty("It was not taken on", closed.reason), buttons(deleteButton(closed))];
}

function gone() {
  const back = h("a.button", { href: "#/ask" }, "See your cases");
  return empty("There is no such case", "It may have been deleted.", back);
}
