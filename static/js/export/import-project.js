// The Projects page's form for an archive.

import { api } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit } from "../forms.js";
import { drawJobs } from "../jobs.js";
import { poll } from "../polling.js";
import { attempt } from "../problems.js";

const POLL_MS = 1000;
const part = (selector) => byId("import-project").querySelector(selector);
const isUnderWay = (job) => job.state === "queued" || job.state === "running";

let watched;

function watch(id) {
  watched = id;
  byId("import-project").open = true;
  poll(async () => {
    const job = await api("GET", `jobs/${id}/`);
    if (id !== watched) return true;
    drawJobs(part(".job-slot"), [job]);
    part(".opens").hidden = job.state !== "done";
    if (job.state === "done") part(".opens").pathname = `/projects/${job.result.project}/`;
    return !isUnderWay(job);
  }, POLL_MS);
}

onSubmit(part("form"), async (form) => {
  part(".sending").hidden = false;
  const sent = api("POST", "project-imports/", new FormData(form));
  const { job } = await sent.finally(() => (part(".sending").hidden = true));
  form.reset();
  watch(job);
});

await attempt(byId("problem"), async () => {
  const underWay = (await api("GET", "project-imports/")).find(isUnderWay);
  if (underWay) watch(underWay.id);
});
