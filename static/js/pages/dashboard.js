import { api, project } from "../api.js";
import { Chart } from "../chart.js";
import { byId, draw, element } from "../dom.js";
import { count, interval, number, percent } from "../format.js";
import { drawJobs, watchStatus } from "../jobs.js";

const say = (id, ...sentences) => (byId(id).textContent = sentences.filter(Boolean).join(" "));
const chosenMetric = () => byId("metrics").querySelector(":checked");
const chart = new Chart(byId("chart"), (point) =>
  say(
    "hovered",
    point &&
      `${count(point.spent, "label")}: ${percent(point.accuracy)} (${interval(point)}, n = ${number(point.n)})`,
  ),
);
let status;

function showFigures({
  spent,
  budget,
  reserved,
  late,
  entities,
  documents,
  mentions,
  imported_labels: imported,
}) {
  say("spent", number(spent));
  say("budget-total", `of ${count(budget, "answer")}`);
  Object.assign(byId("budget"), { max: budget, value: spent });
  say(
    "budget-note",
    spent >= budget && "All spent. Top it up under Settings, or export the linker.",
    reserved > 0 && `${count(reserved, "mention")} with experts now.`,
    late > 0 && `${count(late, "late answer")} will count after a top-up.`,
  );
  say("mentions", number(mentions));
  say(
    "data-note",
    `From ${count(documents, "document")}, to link to ${count(entities, "entity", "entities")}.`,
    imported > 0 && `${number(imported)} came with a label.`,
  );
}

function showJobs(jobs) {
  byId("work").hidden = jobs.length === 0;
  drawJobs(byId("jobs"), jobs);
  const newestOfKind = (job) => job === jobs.find(({ kind }) => kind === job.kind);
  const failed = jobs.find((job) => job.state === "failed" && newestOfKind(job));
  byId("failure").hidden = !failed;
  say("failure-text", failed && `The job “${failed.title}” failed.`);
}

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

function whyNoCurve(points) {
  if (points.length === 0)
    return "The first linker is not ready yet; its progress is under Jobs. Experts can already label, and the curve appears here by itself.";
  if (status.scored_on === "nothing")
    return "Nothing measures accuracy yet. Upload a labelled test set, or add documents and give the audit a share of the budget under Settings.";
  if (status.scored_on === "audit" && status.audit.answered === 0)
    return "The curve appears with the first audit answer. Start labelling: audit mentions come early.";
  return "No scored mention is of this kind yet. Choose “All mentions” above.";
}

function pointRow(point) {
  const figures = [
    number(point.spent),
    number(point.labels),
    percent(point.accuracy),
    interval(point),
    number(point.n),
  ];
  const cells = figures.map((figure) => element("td", { className: "end" }, figure));
  return element(
    "tr",
    {},
    element("td", {}, `${point.version} `, element("small", {}, point.model)),
    ...cells,
  );
}

async function showCurve() {
  const metric = chosenMetric();
  const { points, budget } = await api("GET", `${project}curve/?metric=${metric.value}`);
  if (metric !== chosenMetric()) return;
  const scored = points.filter((point) => point.accuracy !== null);
  const latest = scored.at(-1);
  const baseline = scored.find((point) => point.labels === 0)?.accuracy ?? null;

  say("accuracy-title", `Accuracy, ${metric.parentElement.textContent.toLowerCase()}`);
  say("accuracy", percent(latest?.accuracy ?? null));
  say(
    "accuracy-note",
    latest ? `95% interval ${interval(latest)}, from ${count(latest.n, "mention")}.` : "Not measured yet.",
  );
  say("curve-note", metric.dataset.note, howScored(status));
  say("no-curve-text", whyNoCurve(points));
  say("baseline", `With no labels: ${percent(baseline)}`);
  byId("baseline").hidden = baseline === null;
  byId("no-curve").hidden = Boolean(latest);
  byId("curve").hidden = !latest;
  draw(byId("points"), scored, () => scored.toReversed().map(pointRow));
  if (latest) chart.show(scored, baseline, budget);
}

// If this call fails, the next poll says so and tries again.
byId("metrics").addEventListener("change", () => showCurve().catch(console.error));

await watchStatus(async (current) => {
  status = current;
  const importing = status.jobs.some(
    ({ kind, state }) => kind === "import_documents" && ["queued", "running"].includes(state),
  );
  const hasData = status.documents > 0 || importing;
  byId("no-data").hidden = hasData;
  byId("overview").hidden = !hasData;
  byId("start").hidden = !hasData || status.spent >= status.budget;
  showFigures(status);
  showJobs(status.jobs);
  await showCurve();
});
