import { api, project } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit, values } from "../forms.js";
import { drawJobs, watchStatus } from "../jobs.js";

const KINDS = ["linker", "labels"];

for (const kind of KINDS) {
  const form = byId(kind).querySelector("form");
  onSubmit(form, async () => {
    await api("POST", `${project}exports/`, values(form));
    // The last export's link would otherwise pass for this one's until the next poll.
    drawJobs(byId(kind).querySelector(".job-slot"), []);
  });
}

await watchStatus(({ jobs }) => {
  for (const kind of KINDS) {
    drawJobs(
      byId(kind).querySelector(".job-slot"),
      jobs.filter((job) => job.kind === `export_${kind}`).slice(0, 1),
    );
  }
});
