import { api, project } from "../api.js";
import { showAdvice } from "../dashboard/advice.js";
import { chosenMetric, showCurve } from "../dashboard/curve.js";
import { showFineTuning, showModels } from "../dashboard/models.js";
import { byId } from "../dom.js";
import { isUnfinished, rememberedShare, say, whenChanged } from "../figures.js";
import { count, number } from "../format.js";
import { drawJobs, watchStatus } from "../jobs.js";

// These have a place of their own, on this page or among the insights.
const SHOWN_ELSEWHERE = ["fine_tune", "compare"];

let status, forecast;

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

const goalQuery = rememberedShare("goal", showAccuracy);

const refreshEstimates = whenChanged(async () => {
  [forecast] = await Promise.all([api("GET", `${project}forecast/${goalQuery()}`), showModels()]);
});

async function showAccuracy() {
  const curve = await api("GET", `${project}curve/?metric=${chosenMetric().value}`);
  await refreshEstimates([curve.points, status.audit, goalQuery()]);
  if (curve.metric !== chosenMetric().value) return;
  byId("advice").hidden = status.scored_on === "nothing" || curve.points.length === 0;
  showAdvice(forecast, status);
  showCurve(curve, forecast, status);
}

// If this call fails, the next poll says so and tries again.
byId("metrics").addEventListener("change", () => showAccuracy().catch(console.error));

await watchStatus(async (current) => {
  status = current;
  const importing = status.jobs.some((job) => job.kind === "import_documents" && isUnfinished(job));
  const hasData = status.documents > 0 || importing;
  byId("loading").hidden = true;
  byId("no-data").hidden = hasData;
  byId("overview").hidden = !hasData;
  byId("start").hidden = !hasData || status.spent >= status.budget;
  showFigures(status);
  showJobs(status.jobs.filter((job) => !SHOWN_ELSEWHERE.includes(job.kind)));
  await showAccuracy();
  await showFineTuning();
});
