import { api, project } from "../api.js";
import { byId, draw, element } from "../dom.js";
import { whenChanged } from "../figures.js";
import { showComparison } from "../insights/comparison.js";
import { showErrors } from "../insights/errors.js";
import { showCheck, showThresholds } from "../insights/thresholds.js";
import { watchStatus } from "../jobs.js";

let status;

const showScored = () =>
  Promise.all([showThresholds(status, byId("model").value), showErrors(status, byId("model").value)]);
const refreshScored = whenChanged(showScored);
const refreshComparison = whenChanged(showComparison);

// If this call fails, the next poll says so and tries again.
byId("model").addEventListener("change", () => showScored().catch(console.error));

await watchStatus(async (current) => {
  status = current;
  const { models } = await api("GET", `${project}models/`);
  const names = models.map(({ model }) => model);
  draw(byId("model"), names, () => names.map((name) => element("option", {}, name)));
  byId("model-choice").hidden = names.length < 2;
  byId("no-linker").hidden = names.length > 0;
  byId("insights").hidden = names.length === 0;
  if (names.length === 0) return;

  const checkedAt = await showCheck(models[0].labels);
  await refreshScored([models, checkedAt, status.scored_on, status.documents, byId("model").value]);
  await refreshComparison([names, status.mentions, status.jobs.filter(({ kind }) => kind === "compare")]);
});
