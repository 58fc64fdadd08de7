// The project's models side by side, and the fine-tuning that makes two of them.

import { api, project } from "../api.js";
import { Chart, COUNTS, NUMBERS } from "../chart.js";
import { byId, draw, element } from "../dom.js";
import { figureRow, isUnfinished, say } from "../figures.js";
import { count, interval, number, percent } from "../format.js";
import { onSubmit } from "../forms.js";
import { drawJobs } from "../jobs.js";

export const FINE_TUNED = ["refined", "combined"];
const TITLES = {
  tensor: "Live",
  "tensor-paper": "Context-only",
  refined: "Fine-tuned",
  combined: "Combined",
};

export const titleOf = (model) => TITLES[model];
export const toneOf = (model, live) => `tone-${model === live ? 0 : FINE_TUNED.indexOf(model) + 1 || 3}`;

const lossChart = new Chart(byId("loss"), {
  title: "The training loss at each step of the fine-tuning. The text above gives the latest.",
  height: 150,
  x: { ...COUNTS, label: "Training step" },
  y: { ...NUMBERS, label: "Loss", size: 36, space: 25 },
});

function modelRow(newest, recommended) {
  const name = titleOf(newest.model).toLowerCase() !== newest.model && element("small", {}, newest.model);
  const badge = newest.model === recommended && element("span", { className: "badge done" }, "Recommended");
  return figureRow(
    element("span", { className: "row" }, titleOf(newest.model), name, badge),
    number(newest.labels),
    percent(newest.fold?.accuracy ?? null),
    percent(newest.accuracy),
    interval(newest),
  );
}

function recommendation({ models, recommended }) {
  const fold = models.find((model) => model.fold)?.fold;
  if (!fold)
    return ["Export the live model. A fine-tuning adds two more, which read the context more closely."];
  const behind = models[0].labels - models.find(({ model }) => model === recommended).labels;
  return [
    `Export the ${titleOf(recommended).toLowerCase()} model: it did best on ${count(fold.labels, "training label")} held out of the last fine-tuning.`,
    behind > 0 && `It has not seen the last ${count(behind, "label")}, so fine-tune again first.`,
    "The accuracy beside it plays no part in this choice, and so stays an honest estimate.",
  ];
}

export async function showModels() {
  const found = await api("GET", `${project}models/`);
  byId("models").hidden = found.models.length === 0;
  byId("download-linker").search = `model=${found.recommended}`;
  say("recommendation", ...recommendation(found));
  draw(byId("model-rows"), found, () => found.models.map((model) => modelRow(model, found.recommended)));
}

export async function showFineTuning() {
  const { job, obstacle, next_milestone: milestone } = await api("GET", `${project}fine-tuning/`);
  byId("fine-tune").hidden = Boolean(obstacle) || isUnfinished(job);
  say(
    "fine-tuning-note",
    obstacle ?? "It takes minutes without a GPU, and labelling goes on meanwhile.",
    milestone && `One starts by itself at ${count(milestone, "answer")}.`,
  );
  drawJobs(byId("fine-tuning-job"), job ? [job] : []);
  const losses = job?.result?.losses ?? [];
  byId("losses").hidden = losses.length < 2;
  if (losses.length < 2) return;
  say(
    "loss-note",
    `The loss, as a running mean, is ${losses.at(-1)[1].toFixed(2)} after ${count(job.result.steps, "step")}.`,
    "It rises when the warm-up gives way to your labels, which are harder.",
  );
  lossChart.show([{ tone: "tone-1", dots: false, points: losses.map(([x, y]) => ({ x, y })) }]);
}

onSubmit(byId("fine-tune"), async () => {
  await api("POST", `${project}fine-tuning/`);
  await showFineTuning();
});
