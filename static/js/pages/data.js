import { api, project } from "../api.js";
import { byId } from "../dom.js";
import { count } from "../format.js";
import { onSubmit } from "../forms.js";
import { drawJobs, watchStatus } from "../jobs.js";

const IMPORTS_SHOWN = { kb: 1, documents: 3 };

for (const what of Object.keys(IMPORTS_SHOWN)) {
  const form = byId(what).querySelector("form");
  onSubmit(form, async () => {
    const sending = byId(what).querySelector(".sending");
    sending.hidden = false;
    await api("POST", `${project}${what}/`, new FormData(form)).finally(() => (sending.hidden = true));
    form.reset();
  });
}

await watchStatus(({ entities, documents, mentions, test_mentions: testMentions, jobs }) => {
  const stored = {
    kb: entities ? count(entities, "entity", "entities") : "",
    documents: documents ? count(documents, "document") : "",
  };
  for (const [what, shown] of Object.entries(IMPORTS_SHOWN)) {
    const imports = jobs.filter((job) => job.kind === `import_${what}`).slice(0, shown);
    drawJobs(byId(what).querySelector(".jobs"), imports, { samples: true });
    byId(what).querySelector(".stored").textContent = stored[what];
  }
  byId("ready").hidden = mentions <= testMentions;
});
