// The forecast and the advice on stopping, in words.

import { byId, draw } from "../dom.js";
import { figureRow, say, wholePercent } from "../figures.js";
import { count, interval, number, percent } from "../format.js";

const VERDICTS = {
  too_early: "Too early to tell",
  unclear: "Too early to tell",
  continue: "Keep labelling",
  levelling_off: "The curve is levelling off",
  reached: "The goal is reached",
};
const TABLE_EVERY = 3;

const points = (share) => (Math.round(1000 * share) / 10).toFixed(1).replace("-", "−");
/** To two figures, which is already more than a forecast knows. */
const roughly = (value) => number(value < 10 ? value : Number(value.toPrecision(2)));
const goalOf = ({ goal }) => `${Number((100 * goal).toFixed(1))}%`;

function reasons(forecast) {
  const { verdict, gain, labels, n, next_labels: next } = forecast;
  if (verdict === "too_early")
    return labels < forecast.fewest_labels
      ? `A forecast needs a linker trained on ${forecast.fewest_labels} labels, and this one has ${number(labels)}.`
      : n < forecast.fewest_scored
        ? `A forecast needs ${forecast.fewest_scored} scored mentions, and there are ${n}.`
        : "This model has only one point on the curve. A forecast follows when its labels have doubled.";
  const adds = `The next ${next} labels should add about ${points(gain.likely)} points (95% interval ${points(gain.low)} to ${points(gain.high)}).`;
  return {
    reached: `Accuracy is above ${goalOf(forecast)}, even allowing for the size of the sample. You can stop and export the linker.`,
    continue: adds,
    levelling_off: `${adds} Stop here unless each point is worth that much time.`,
    unclear: `${adds} That leaves open whether they are worth the time.`,
  }[verdict];
}

function toGoal(forecast, { spent, budget, mentions, test_mentions: tests }) {
  const { labels_needed: needed, answers_needed: answers, reach } = forecast;
  const goal = goalOf(forecast);
  if (forecast.verdict === "reached")
    return [`${goal} is reached`, "Raise the goal to see what more would take."];
  if (needed.likely === null)
    return [
      `${goal} may not be reached within ${number(reach)} more labels`,
      `The chance is ${forecast.chance < 0.01 ? "under 1%" : `about ${wholePercent(forecast.chance)}`}, and the forecast sees no further.`,
    ];
  const most = needed.high === null ? `more than ${number(reach)}` : roughly(needed.high);
  if (needed.likely === 0)
    return [
      `${goal} is probably reached`,
      `The sample is too small to be sure: it may take ${needed.high === null ? "" : "up to "}${most} further labels.`,
    ];
  const short = answers.likely - (budget - spent);
  const unlabelled = mentions - tests - forecast.labels;
  return [
    `About ${roughly(needed.likely)} more ${needed.likely === 1 ? "label" : "labels"} to reach ${goal}`,
    `95% interval ${roughly(needed.low)} to ${most}.`,
    answers.likely > needed.likely && `With their audits, that is ${roughly(answers.likely)} answers.`,
    short > 0 ? `The budget is about ${roughly(short)} short.` : "The budget covers it.",
    needed.likely > unlabelled &&
      `It also takes more documents: these have at most ${count(unlabelled, "mention")} left to label.`,
  ];
}

const forecastRow = ({ spent, labels, accuracy }) =>
  figureRow(number(spent), number(labels), percent(accuracy.likely), interval(accuracy));

export function showAdvice(forecast, status) {
  say("verdict", VERDICTS[forecast.verdict]);
  byId("verdict").className = `verdict ${forecast.verdict}`;
  say("verdict-note", reasons(forecast));

  const [headline, ...notes] = forecast.reach
    ? toGoal(forecast, status)
    : ["No forecast yet", "Set a goal now, and the labels that it takes will appear here."];
  say("to-goal", headline);
  say("to-goal-note", ...notes);
  byId("goal").placeholder = forecast.goal ? Math.round(100 * forecast.goal) : "";
  const rows = forecast.points.filter((_, position) => position % TABLE_EVERY === 0);
  draw(byId("forecast-points"), rows, () => rows.map(forecastRow));
}

/** The forecast and the goal as lines of the chart, as far as `end`. */
export function forecastLines(forecast, end) {
  const ahead = forecast.points
    .filter(({ spent }) => spent <= end)
    .map(({ spent, accuracy }) => ({
      x: spent,
      y: accuracy.likely,
      low: accuracy.low,
      high: accuracy.high,
      text: `Forecast at ${count(spent, "label")}: ${percent(accuracy.likely)} (${interval(accuracy)})`,
    }));
  const goal = [0, end].map((x) => ({ x, y: forecast.goal }));
  return [
    { title: "Forecast", tone: "tone-0", dashed: true, points: ahead },
    { title: `Goal: ${goalOf(forecast)}`, tone: "goal", dashed: true, points: goal },
  ];
}
