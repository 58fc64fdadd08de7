import { watchDetection } from "../data/detection.js";
import { faultList } from "../data/findings.js";
import { Importer } from "../data/importer.js";
import { byId, draw, element } from "../dom.js";
import { count } from "../format.js";
import { drawJobs, watchStatus } from "../jobs.js";

const IMPORTS_SHOWN = { kb: 1, documents: 3 };
const importers = { kb: new Importer("kb"), documents: new Importer("documents") };
let lastKb;

function jobWithFaults(job) {
  const node = element("div", { className: "stack tight" });
  drawJobs(node, [job], { samples: true });
  const faults = job.result?.faults ?? [];
  if (faults.length > (job.state === "failed" ? 1 : 0)) {
    const title = `${count(faults.length, "fault")}${job.state === "done" ? " left out" : ""}`;
    node.append(element("details", {}, element("summary", {}, title), faultList(faults)));
  }
  return node;
}

function show({ entities, documents, mentions, test_mentions: testMentions, removed, jobs }) {
  const stored = {
    kb: entities ? count(entities, "entity", "entities") : "",
    documents: documents ? count(documents, "document") : "",
  };
  for (const [content, shown] of Object.entries(IMPORTS_SHOWN)) {
    const imports = jobs.filter((job) => job.kind === `import_${content}`).slice(0, shown);
    draw(byId(content).querySelector(".jobs"), imports, () => imports.map(jobWithFaults));
    byId(content).querySelector(".stored").textContent = stored[content];
    importers[content].follow(imports);
  }
  importers.documents.needsKb = !entities;
  byId("ready").hidden = mentions <= testMentions;
  byId("withheld").hidden = !removed;
  byId("withheld").firstElementChild.textContent = `The knowledge base lacks ${count(removed, "entity", "entities")} that labels name.`;

  // What documents' labels and mentions come to depends on the knowledge base.
  const kb = jobs.find((job) => job.kind === "import_kb" && job.state === "done")?.id ?? null;
  if (lastKb !== undefined && kb !== null && kb !== lastKb) importers.documents.preview();
  lastKb = kb;
}

await Promise.all([watchStatus(show), watchDetection(() => importers.documents.preview()), importers.kb.resume(), importers.documents.resume()]);
