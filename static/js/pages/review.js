import { api, project } from "../api.js";
import { byId } from "../dom.js";
import { count, number } from "../format.js";
import { poll } from "../polling.js";
import { caseCard } from "../review/case.js";
import { proposalCard } from "../review/proposal.js";
import { showWaiting } from "../review/waiting.js";

function showAgreement({ n, agreed, alpha, low, high }) {
  byId("no-agreement").hidden = n > 0;
  byId("agreement").hidden = n === 0;
  byId("agreed").textContent =
    `Experts gave the same answer on ${number(agreed)} of the ${count(n, "mention")} that two of them labelled.`;
  const range = low === null ? "" : ` (95% interval ${low.toFixed(2)} to ${high.toFixed(2)})`;
  byId("alpha").textContent =
    alpha === null ? "not defined while all answers are the same" : alpha.toFixed(2) + range;
}

async function refresh() {
  const [queue, proposals, agreement] = await Promise.all(
    ["reviews", "proposals", "agreement"].map((name) => api("GET", `${project}${name}/`)),
  );
  const { pending = [], settled = [] } = Object.groupBy(proposals, ({ state }) =>
    state === "pending" ? state : "settled",
  );
  const andFocus = (id) => () => refresh().then(() => byId(id).focus({ preventScroll: true }));
  showAgreement(agreement);
  byId("queue").replaceChildren(...queue.results.map((mention) => caseCard(mention, andFocus("queue"))));
  byId("queue-size").textContent = queue.count ? number(queue.count) : "";
  byId("empty-queue").hidden = queue.count > 0;
  byId("longer-queue").hidden = !queue.more;
  byId("pending").replaceChildren(...pending.map((proposal) => proposalCard(proposal, andFocus("pending"))));
  byId("pending-size").textContent = pending.length ? number(pending.length) : "";
  byId("no-proposals").hidden = pending.length > 0;
  byId("settled").replaceChildren(...settled.map((proposal) => proposalCard(proposal, refresh)));
  byId("settled").parentElement.hidden = settled.length === 0;
  await showWaiting();
  return true;
}

await poll(refresh, 2000);
