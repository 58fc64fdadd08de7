import { api, project } from "../api.js";
import { byId } from "../dom.js";
import { chosenLinker, showModels } from "../export/models.js";
import { linkText } from "../export/pasted-text.js";
import { count } from "../format.js";
import { onSubmit, values } from "../forms.js";
import { drawJobs, watchStatus } from "../jobs.js";

const JOBS = { linker: "export_linker", labels: "export_labels", links: "link_all", project: "export_project" };
const WITH_LINKER = ["linker", "links"];
const SOURCES = {
  linker: "by the linker",
  expert: "by experts",
  admin: "by an admin’s decision",
  uploaded: "from uploaded labels",
};

const slot = (kind) => byId(kind).querySelector(".job-slot");
// Until a poll sees the job that was just started, the last one's link would pass for its own.
const started = {};

function withSources(job) {
  const counts = Object.entries(SOURCES).filter(([source]) => job.result?.sources?.[source]);
  const parts = counts.map(([source, how]) => `${count(job.result.sources[source], "link")} ${how}`);
  return parts.length ? { ...job, result: { ...job.result, notes: [`${parts.join(", ")}.`] } } : job;
}

for (const kind of Object.keys(JOBS)) {
  onSubmit(byId(kind).querySelector("form"), async (form) => {
    const linker = WITH_LINKER.includes(kind) ? chosenLinker() : {};
    started[kind] = (await api("POST", `${project}exports/`, { kind, ...values(form), ...linker })).job;
    drawJobs(slot(kind), []);
  });
}
onSubmit(byId("try").querySelector("form"), (form) => linkText(form.elements.text.value, chosenLinker()));

let lastSeen;
await watchStatus(async ({ documents, spent, jobs }) => {
  byId("no-documents").hidden = documents > 0;
  for (const [kind, name] of Object.entries(JOBS)) {
    const newest = jobs.filter((job) => job.kind === name && job.id >= (started[kind] ?? 0)).slice(0, 1);
    drawJobs(slot(kind), newest.map(withSources));
  }
  const trained = jobs.filter((job) => ["train", "fine_tune"].includes(job.kind));
  const seen = JSON.stringify([spent, trained.map((job) => [job.id, job.state])]);
  if (seen !== lastSeen) await showModels();
  lastSeen = seen;
});
