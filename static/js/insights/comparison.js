// A comparison of strategies and models: starting it, and drawing its curves.

import { api, project } from "../api.js";
import { Chart, COUNTS, SHARES } from "../chart.js";
import { byId, draw, element } from "../dom.js";
import { figureRow, isUnfinished, withhold } from "../figures.js";
import { count, interval, number, percent } from "../format.js";
import { onSubmit, values } from "../forms.js";
import { drawJobs } from "../jobs.js";

const form = byId("compare");
const chart = new Chart(byId("comparison-chart"), {
  title: "Accuracy against labels for each strategy and model. The tables below have the same figures.",
  x: { ...COUNTS, label: "Labels" },
  y: SHARES,
});

const choices = (name) => [...form.querySelectorAll(`[name=${name}]`)];
const position = (name, value) => choices(name).findIndex((choice) => choice.value === value);
const words = (name, value) => choices(name)[position(name, value)].dataset.title;

function titleOf({ strategy, model }, curves) {
  const alone = curves.every((curve) => curve.model === model);
  return `${words("strategies", strategy)}${alone ? "" : ` (${words("models", model).toLowerCase()})`}`;
}

/** A strategy keeps its colour, and a second model is dashed. */
function lineOf({ strategy, model, points }, curves) {
  const title = titleOf({ strategy, model }, curves);
  return {
    title,
    tone: `tone-${position("strategies", strategy)}`,
    dashed: model !== curves[0].model,
    points: points.map((point) => ({
      x: point.labels,
      y: point.accuracy,
      text: `${title} at ${count(point.labels, "label")}: ${percent(point.accuracy)} (${interval(point)})`,
    })),
  };
}

function standingRow({ strategy, model, seeds, points }, curves) {
  const last = points.at(-1);
  return figureRow(
    [titleOf({ strategy, model }, curves), element("br"), element("small", {}, `${strategy}, ${model}`)],
    number(last.labels),
    percent(last.accuracy),
    interval(last),
    seeds > 1 ? interval({ low: last.worst_seed, high: last.best_seed }) : "–",
    number(last.n),
  );
}

function showCurves(curves) {
  const lines = curves.map((curve) => lineOf(curve, curves));
  chart.show(lines);
  const ranked = curves.toSorted((a, b) => b.points.at(-1).accuracy - a.points.at(-1).accuracy);
  draw(byId("standings"), curves, () => ranked.map((curve) => standingRow(curve, curves)));
  const heads = lines.map(({ title }) => element("th", { className: "end" }, title));
  draw(byId("compared-head"), curves, () => [element("tr", {}, element("th", {}, "Labels"), ...heads)]);
  draw(byId("compared-points"), curves, () =>
    lines[0].points.map(({ x }, row) =>
      figureRow(number(x), ...lines.map(({ points }) => percent(points[row].y))),
    ),
  );
}

export async function showComparison() {
  const { obstacle, job, curves } = await api("GET", `${project}comparison/`);
  withhold("comparing", obstacle);
  form.hidden = isUnfinished(job);
  drawJobs(byId("comparison-job"), job ? [job] : []);
  byId("compared").hidden = curves.length === 0;
  if (curves.length > 0) showCurves(curves);
}

onSubmit(form, async () => {
  const chosen = new FormData(form);
  const body = { ...values(form), strategies: chosen.getAll("strategies"), models: chosen.getAll("models") };
  await api("POST", `${project}comparison/`, body);
  await showComparison();
});
