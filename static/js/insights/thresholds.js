// Accuracy against coverage, the suggested threshold, and the check of the labels that it comes from.

import { api, project } from "../api.js";
import { Chart, SHARES } from "../chart.js";
import { byId, draw } from "../dom.js";
import {
  figureRow,
  isUnfinished,
  rememberedShare,
  say,
  wholePercent,
  whyUnscored,
  withhold,
} from "../figures.js";
import { count, interval, moment, number, percent } from "../format.js";
import { onSubmit } from "../forms.js";
import { drawJobs } from "../jobs.js";

// Fewer answers than this give an accuracy so wild that it would only stretch the axis.
const FEWEST_DRAWN = 10;

const chart = new Chart(byId("coverage-chart"), {
  title: "Accuracy against the share of mentions answered. The table below has the same figures.",
  height: 240,
  x: { ...SHARES, label: "Mentions answered", range: [0, 1], space: 70 },
  y: { ...SHARES, label: "Answers that are right" },
});
const slider = byId("threshold");
let points = [];
let refresh;
let moved = false;

const targetQuery = rememberedShare("target", () => {
  moved = false;
  return refresh();
});

function inWords({ threshold, coverage, accuracy }) {
  const above = threshold ? `Above ${threshold}` : "With no threshold";
  if (accuracy.n === 0) return `${above}, it answers none of the scored mentions`;
  return `${above}, it answers ${wholePercent(coverage.value)} of mentions and gets ${wholePercent(accuracy.value)} right`;
}

function showChosen() {
  const chosen = points[slider.value];
  const { coverage, accuracy } = chosen;
  slider.ariaValueText = String(chosen.threshold);
  say("tradeoff", inWords(chosen));
  say(
    "tradeoff-note",
    `From ${count(coverage.n, "scored mention")}. 95% intervals: ${interval(coverage)} answered${accuracy.n ? `, ${interval(accuracy)} right` : ""}.`,
    "“Not in the knowledge base” counts as an answer.",
  );
  const placed = (point) => ({ x: point.coverage.value, y: point.accuracy.value, text: inWords(point) });
  const drawn = points.filter((point) => point.accuracy.n >= Math.min(FEWEST_DRAWN, coverage.n));
  const line = [...new Map(drawn.toReversed().map((point) => [point.coverage.value, point])).values()].map(
    (point) => ({ ...placed(point), low: point.accuracy.low, high: point.accuracy.high }),
  );
  const marker = { title: "This threshold", tone: "goal", points: [placed(chosen)] };
  chart.show([
    { title: "Accuracy", tone: "tone-0", dots: false, points: line },
    ...(accuracy.n ? [marker] : []),
  ]);
}

const tradeoffRow = ({ threshold, coverage, accuracy }) =>
  figureRow(
    threshold.toFixed(2),
    percent(coverage.value),
    percent(accuracy.value),
    interval(accuracy),
    number(accuracy.n),
  );

function scoreOf(threshold) {
  const accuracy = points.find((point) => point.threshold === threshold)?.accuracy;
  return (
    accuracy?.n > 0 &&
    `On the scored mentions, which had no say in it, it gets ${wholePercent(accuracy.value)} right (${interval(accuracy)}).`
  );
}

function showSuggestion({ suggested, held_out_labels: labels, model }) {
  say("suggested", suggested === null ? "–" : suggested ? String(suggested) : "None needed");
  const source = `${count(labels, "training label")}, each predicted by a linker that had not seen it`;
  if (!labels)
    say(
      "suggested-note",
      model && model !== byId("model").options[0]?.value
        ? "Only the live model has one, because it takes five more trainings to find."
        : "It appears once the labels have been checked.",
    );
  else if (suggested === null)
    say("suggested-note", `No threshold was that accurate on ${source}. Ask for less, or label more.`);
  else say("suggested-note", `Chosen on ${source}.`, scoreOf(suggested));
}

export async function showThresholds(status, model) {
  refresh = () => showThresholds(status, model);
  const query = new URLSearchParams(targetQuery());
  if (model) query.set("model", model);
  const found = await api("GET", `${project}thresholds/?${query}`);
  points = found.points;
  showSuggestion(found);
  if (withhold("thresholds", points.length === 0 && whyUnscored(status))) return;
  slider.max = points.length - 1;
  if (!moved) slider.value = points.findIndex(({ threshold }) => threshold === (found.suggested ?? 0.9));
  draw(byId("tradeoffs"), points, () => points.map(tradeoffRow));
  showChosen();
}

/** Resolves to the time of the last check. */
export async function showCheck(trainedOn) {
  const check = await api("GET", `${project}label-check/`);
  const { job, suspects, checked_at: when } = check;
  say("suspects", when ? number(suspects) : "–");
  say(
    "suspects-note",
    "Labels that the linker confidently disputes when trained on the others.",
    when
      ? `${count(check.labels, "label")} checked (${moment(when)}).`
      : `Checks begin by themselves at ${check.first_check} labels.`,
  );
  byId("review").hidden = suspects === 0;
  byId("check").hidden = trainedOn === 0 || isUnfinished(job);
  drawJobs(byId("check-job"), isUnfinished(job) || job?.state === "failed" ? [job] : []);
  return when;
}

slider.addEventListener("input", () => {
  moved = true;
  showChosen();
});
onSubmit(byId("check"), async () => {
  await api("POST", `${project}label-check/`);
});
