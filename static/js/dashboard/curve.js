// Each model's accuracy against labels spent, as a chart and as a table.

import { Chart, COUNTS, SHARES } from "../chart.js";
import { byId, draw, element } from "../dom.js";
import { figureRow, say, whyUnscored, withhold } from "../figures.js";
import { count, interval, number, percent } from "../format.js";
import { forecastLines } from "./advice.js";
import { FINE_TUNED, titleOf, toneOf } from "./models.js";

const FEWEST_LABELS = 20;
const VISIBLE_STEP = 0.02;

const chart = new Chart(byId("chart"), {
  title: "Accuracy against labels spent. The table below has the same figures.",
  height: 320,
  x: { ...COUNTS, label: "Labels spent" },
  y: SHARES,
});

export const chosenMetric = () => byId("metrics").querySelector(":checked");

function howScored({ scored_on: scoredOn, audit }) {
  if (scoredOn === "test") return "Scored on your test set.";
  if (scoredOn !== "audit") return "";
  const asked = audit.answered + audit.unanswered;
  const left =
    audit.unanswered > 0
      ? ` Of ${number(asked)} asked, ${number(audit.unanswered)} went unanswered, which may flatter the linker.`
      : "";
  return `Scored on audit answers, which are drawn at random and never trained on.${left}`;
}

function whyNoCurve(points, status) {
  if (points.length === 0)
    return "The first linker is not ready yet; its progress is under Jobs. Experts can already label, and the curve appears here by itself.";
  const scoring = status.scored_on === "test" || (status.scored_on === "audit" && status.audit.answered > 0);
  return scoring
    ? "No scored mention is of this kind yet. Choose “All mentions” above."
    : whyUnscored(status);
}

const pointRow = (point) =>
  figureRow(
    [`${point.version} `, element("small", {}, point.model)],
    number(point.spent),
    number(point.labels),
    percent(point.accuracy),
    interval(point),
    number(point.n),
  );

/** Of several versions at one cost, the newest is drawn. Only the live model has a band, to keep it legible. */
function modelLine(model, scored, live, end) {
  const newest = new Map(
    scored.filter((point) => point.model === model).map((point) => [point.spent, point]),
  );
  const points = [...newest.values()]
    .sort((a, b) => a.spent - b.spent)
    .map((point) => ({
      x: point.spent,
      y: point.accuracy,
      ...(model === live && { low: point.low, high: point.high }),
      text: `${titleOf(model)} model at ${count(point.spent, "label")}: ${percent(point.accuracy)} (${interval(point)}, n = ${number(point.n)})`,
    }));
  // A lone point's band needs some width to be seen.
  if (points.length === 1 && model === live)
    points.push({ ...points[0], x: points[0].x + end / 100, y: null, text: "" });
  return { title: `${titleOf(model)} model`, tone: toneOf(model, live), points };
}

/** Far enough to show the rest of the budget, and where the forecast meets the goal. */
function axisEnd(spent, budget, forecast) {
  if (!forecast) return Math.max(1, spent, Math.min(budget, Math.max(FEWEST_LABELS, 1.5 * spent)));
  const wanted = Math.max(
    budget,
    spent + Math.max(spent, 1.2 * forecast.answers_needed.likely, FEWEST_LABELS),
  );
  return (forecast.points.find((point) => point.spent >= wanted) ?? forecast.points.at(-1)).spent;
}

export function showCurve({ points, budget, metric }, forecast, status) {
  const scored = points.filter((point) => point.accuracy !== null);
  const latest = scored.findLast((point) => !FINE_TUNED.includes(point.model));
  say("accuracy-title", `Accuracy, ${chosenMetric().parentElement.textContent.toLowerCase()}`);
  say("accuracy", percent(latest?.accuracy ?? null));
  say(
    "accuracy-note",
    latest ? `95% interval ${interval(latest)}, from ${count(latest.n, "mention")}.` : "Not measured yet.",
  );
  say("curve-note", chosenMetric().dataset.note, howScored(status));
  draw(byId("points"), scored, () => scored.toReversed().map(pointRow));
  if (withhold("curve", !latest && whyNoCurve(points, status))) return;

  const ahead = metric === "overall" && forecast.reach ? forecast : null;
  byId("forecast-table").hidden = !ahead;
  byId("step-note").hidden =
    !ahead || Math.abs(ahead.points[0].accuracy.likely - latest.accuracy) < VISIBLE_STEP;
  const end = axisEnd(latest.spent, budget, ahead);
  const models = new Set(scored.map((point) => point.model));
  const lines = [...models].map((model) => modelLine(model, scored, latest.model, end));
  if (ahead) lines.push(...forecastLines(ahead, end));
  const baseline = scored[0];
  const flat = [0, end].map((x) => ({ x, y: baseline.accuracy }));
  lines.push({
    title: `With no labels: ${percent(baseline.accuracy)}`,
    tone: "muted",
    dashed: true,
    points: flat,
  });
  chart.show(lines);
}
