import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { capital, count, dotted, percent } from "../lib/words.js";
import { chart, QUARTERS } from "../parts/chart.js";
import { disclosure } from "../parts/controls.js";
import { empty, hint, lead, list, panel, row, section, tag } from "../parts/lists.js";
import { shares } from "../parts/why.js";

const ENOUGH_OUTCOMES = 100;
const ENOUGH_FOR_A_WEEK = 10;
const MOST_TICKS = 4;
const TOPICS_SHOWN = 8;

export async function render() {
  const { days, overall, buckets, trend, categories, topics, learning } = await api.get("/accuracy");
  if (overall.acceptRate === null) {
    return empty("Nothing to measure yet", "Answer a few cards, and see here how right they were.");
  }
  const tested = buckets.filter(({ sampleSize }) => sampleSize);
  const [first, rest] = [topics.slice(0, TOPICS_SHOWN), topics.slice(TOPICS_SHOWN)];
  const rows = (tallies) => list(tallies.map((tally) => tallyRow(tally.title, tally)));
  return [
    lead(
      `You accepted ${percent(overall.acceptRate)} of the cards that you saw in the last ${days} ` +
        "days. One that you let pass counts as half a dismissal.",
    ),
    section("Week by week", panel(acceptance(trend))),
    tested.length && section("Is the confidence honest?", panel(reliability(tested))),
    section("By category", list(categories.map((each) => tallyRow(capital(each.category), each)))),
    section(
      "By topic",
      rows(first),
      rest.length && disclosure(`${count(rest.length, "more topic")}`, rows(rest)),
    ),
    section("What was adjusted", adjustments(learning)),
  ];
}

const outcomes = ({ wanted, unwanted, ignored }) => wanted + unwanted + ignored;

function acceptance(trend) {
  const [start, end] = [trend[0], trend.at(-1)].map(({ week }) => Date.parse(week));
  const points = trend.map((tally) => {
    const monday = new Date(tally.week);
    const text = monday.toLocaleString([], { day: "numeric", month: "short", timeZone: "UTC" });
    return {
      x: start === end ? 0.5 : (monday - start) / (end - start),
      y: tally.acceptRate,
      outcomes: outcomes(tally),
      text,
      words: `Week of ${text}: ${percent(tally.acceptRate)} of ${outcomes(tally)}`,
      faint: outcomes(tally) < ENOUGH_FOR_A_WEEK,
    };
  });
  const ticks = points.filter((_, index) => index % Math.ceil(points.length / MOST_TICKS) === 0);
  return chart({ name: "Acceptance trend", points, ticks, xName: "Week of", yName: "Accepted" });
}

function reliability(buckets) {
  const points = buckets.map(({ predictedAcceptRate: x, actualAcceptRate: y, sampleSize }) => ({
    x,
    y,
    outcomes: sampleSize,
    words: `Claimed ${percent(x)}, accepted ${percent(y)} of ${sampleSize}`,
    faint: sampleSize < ENOUGH_OUTCOMES,
  }));
  return [
    chart({
      name: "Reliability diagram",
      points,
      ticks: QUARTERS.map((x) => ({ x, text: percent(x) })),
      xName: "Confidence of a suggestion",
      yName: "Accepted",
      diagonal: true,
    }),
    hint(
      "On the dashed line, you accept as often as crosspoll claims. " +
        `A larger point has more outcomes, and a hollow one under ${ENOUGH_OUTCOMES}: too few to tell.`,
    ),
    disclosure(
      "The figures",
      points.map(({ words }) => h("p", words)),
    ),
  ];
}

function tallyRow(title, { wanted, unwanted, ignored, acceptRate }) {
  const counts = Object.entries({ wanted, unwanted, ignored }).filter(([, number]) => number);
  return row({
    title,
    status: tag(percent(acceptRate), acceptRate >= 0.7 ? "good" : "plain"),
    details: hint(dotted(...counts.map(([name, number]) => `${number} ${name}`))),
  });
}

function adjustments({ enabled, weights, predictionsToRefit, isChallenged, refits }) {
  let next = enabled ? "Refits are off in Settings." : "Learning is off in Settings.";
  if (isChallenged) next = "New weights are being tried on your next answers.";
  else if (predictionsToRefit === 0) next = "The next refit is waiting for your answers.";
  else if (predictionsToRefit !== null)
    next = `The next refit needs ${count(predictionsToRefit, "more prediction")}, and answers.`;
  const fate = ({ time, judgement: { adopted, judgedOn } }) =>
    hint(
      `${capital(when(time))}: a refit did ${adopted ? "better" : "no better"} on ${judgedOn} ` +
        `later outcomes, and was ${adopted ? "adopted" : "dropped"}.`,
    );
  return panel(h("p.row-title", "The score's weights"), shares(weights), hint(next), refits.map(fate));
}
