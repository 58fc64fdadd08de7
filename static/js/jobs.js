// A project's jobs: watching them, and showing each with its progress, result or error.

import { api, ApiError, project } from "./api.js";
import { byId, draw, element } from "./dom.js";
import { count, moment } from "./format.js";
import { poll } from "./polling.js";
import { clearProblem, showProblem } from "./problems.js";

const POLL_MS = 1000;
const STATES = {
  queued: "Waiting",
  running: "Running",
  done: "Done",
  failed: "Failed",
  cancelled: "Cancelled",
};
const COUNTED = { entities: "entity", documents: "document", mentions: "mention", labels: "label", answers: "answer" };

const isImport = (job) => job.kind.startsWith("import_");
// The app starts these itself, and labelling depends on them.
const ESSENTIAL = ["select", "encode", "train"];

/** Calls `show` with the project's status for as long as the page is open. */
export function watchStatus(show) {
  return poll(async () => {
    const status = await api("GET", `${project}status/`);
    byId("stalled").hidden = status.stalled_queues.length === 0;
    byId("stalled-queues").textContent = `queues: ${status.stalled_queues.join(", ")}`;
    await show(status);
  }, POLL_MS);
}

/** `samples` adds the first few records that an import read. */
export function drawJobs(container, jobs, { samples = false } = {}) {
  draw(container, jobs, () => jobs.map((job) => jobRow(job, samples)));
}

function jobRow(job, samples) {
  const unfinished = job.state === "queued" || job.state === "running";
  const when = job.finished_at ?? job.created_at;
  return element(
    "div",
    { className: "job stack tight" },
    element(
      "div",
      { className: "row" },
      element("strong", {}, job.title),
      job.name && element("bdi", { className: "small" }, job.name),
      element("span", { className: `badge ${job.state}` }, STATES[job.state]),
      job.retryable && action(job, "retry", "Retry"),
      unfinished && !ESSENTIAL.includes(job.kind) && action(job, "cancel", "Cancel"),
      element("time", { className: "small", dateTime: when }, moment(when)),
    ),
    unfinished && job.progress > 0 && element("progress", { value: job.progress, ariaLabel: job.title }),
    unfinished && job.step && element("p", { className: "small" }, job.step),
    job.state === "failed" && element("p", { className: "notice error" }, job.error),
    job.state === "failed" &&
      isImport(job) &&
      element("p", { className: "small" }, "Nothing was changed. Correct the file and upload it again."),
    ...(job.state === "done" && job.result ? resultLines(job.result, samples) : []),
    job.download && element("a", { className: "button", href: new URL(job.download).pathname }, "Download"),
  );
}

function resultLines(result, samples) {
  const counts = Object.entries(COUNTED)
    .filter(([many]) => many in result)
    .map(([many, one]) => count(result[many], one, many));
  const model = result.model ? ` (${result.model})` : "";
  const subject = "version" in result && `Version ${result.version}${model}`;
  const summary = [subject, counts.join(", ")].filter(Boolean).join(": ");
  const examples = (result.samples ?? []).map((sample) =>
    element("li", { className: "badge", dir: "auto" }, sample),
  );
  return [
    summary && element("p", { className: "muted" }, summary),
    ...(result.notes ?? []).map((note) => element("p", { className: "small" }, note)),
    samples && element("ul", { className: "plain row samples", ariaLabel: "Samples" }, ...examples),
  ];
}

function action(job, verb, title) {
  async function onclick({ target }) {
    target.disabled = true;
    try {
      await api("POST", `jobs/${job.id}/${verb}/`);
      clearProblem();
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      showProblem(error);
    } finally {
      target.disabled = false;
    }
  }
  return element("button", { type: "button", className: "quiet", onclick }, title);
}
