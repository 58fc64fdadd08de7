// Why the linker answered one mention as it did: two candidates' scores, part by part.

import { api, ApiError, project } from "../api.js";
import { byId, element } from "../dom.js";
import { isUnfinished, say, wholePercent } from "../figures.js";
import { sleep } from "../polling.js";
import { heatmaps } from "./heatmap.js";
import { described, named, NIL, quoted } from "./quoting.js";

const POLL_MS = 200;
const MARGIN = 260;
const WORD_PAIRS = 5;
const VISIBLE = 0.005;

let shown;
let asked;

function signed(value, digits = 2) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

const chance = (share) => (share < 0.01 ? "under 1%" : share > 0.99 ? "over 99%" : wholePercent(share));
const cell = (text, tag = "td") => element(tag, { className: "end" }, text);

function bar(value, widest) {
  const node = element("span", { className: value < 0 ? "against" : "for" });
  node.style.setProperty("--size", Math.abs(value) / widest);
  const track = element("span", { className: "bar" }, node);
  return element("td", { className: "lead" }, track, element("span", {}, signed(value)));
}

function showEvidence(best, rival) {
  const rows = best.parts
    .map(({ title, value }, position) => ({ title, values: [value, rival?.parts[position].value ?? 0] }))
    .map((row) => ({ ...row, lead: row.values[0] - row.values[1] }))
    .filter(({ values }) => values.some((value) => Math.abs(value) >= VISIBLE))
    .sort((a, b) => b.lead - a.lead);
  const total = {
    title: "Score",
    values: [best.score, rival?.score ?? 0],
    lead: best.score - (rival?.score ?? 0),
  };
  const widest = Math.max(VISIBLE, ...[...rows, total].map(({ lead }) => Math.abs(lead)));
  const row = ({ title, values, lead }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, title),
      ...(rival ? values.map((value) => cell(signed(value))) : []),
      bar(lead, widest),
    );
  const names = rival
    ? [best, rival].map((entity) => element("th", { className: "end" }, ...named([entity])))
    : [];
  const heads = [element("th", {}, "Evidence"), ...names, cell(rival ? "Lead" : "Weight", "th")];
  byId("evidence-head").replaceChildren(element("tr", {}, ...heads));
  byId("evidence").replaceChildren(...rows.map(row));
  byId("evidence-total").replaceChildren(row(total));
}

function wordPairs(candidate) {
  const rows = candidate.word_pairs
    .slice(0, WORD_PAIRS)
    .map(({ context, description, value }) =>
      element(
        "tr",
        {},
        element(
          "td",
          {},
          element("bdi", {}, context),
          element("span", { className: "muted" }, " with "),
          element("bdi", {}, described(description)),
        ),
        cell(signed(value, 4)),
      ),
    );
  const none = element(
    "tr",
    {},
    element("td", { className: "muted" }, "Labels have taught it none of these pairs."),
  );
  const caption = element("caption", {}, ...named([candidate]));
  return element(
    "table",
    { className: "pairs" },
    caption,
    element("tbody", {}, ...(rows.length ? rows : [none])),
  );
}

function showWeighing() {
  const compared = [shown.candidates[0], shown.candidates[byId("rival").selectedIndex + 1]];
  showEvidence(...(shown.candidates.length > 1 ? compared : compared.slice(0, 1)));
  byId("word-pairs").replaceChildren(...[...new Set(compared)].map(wordPairs));
}

function aboutLabel({ expected, candidates, trained_on: trainedOn }) {
  if (!expected) return ["It has no label."];
  const missed =
    expected.length > 0 && !candidates.some(({ id }) => expected.some((entity) => entity.id === id));
  return [
    trainedOn ? "The linker was trained on its label: " : "Its label: ",
    ...named(expected),
    missed ? ", which was not among the candidates." : ".",
  ];
}

function show(result) {
  shown = result;
  const [best, ...rivals] = result.candidates;
  byId("explanation").hidden = false;
  byId("explained").replaceChildren(...quoted(result.passage, MARGIN));
  const source = element("bdi", {}, result.document);
  byId("explained-note").replaceChildren(
    "From ",
    source,
    `, by version ${result.version}. `,
    ...aboutLabel(result),
  );
  const aside =
    result.entity !== null
      ? `${chance(result.confidence)} sure; not in the knowledge base: ${chance(result.nil)}`
      : `${chance(result.nil)} sure; ${best ? `its best candidate, weighed below, gets ${chance(best.probability)}` : "it found no candidate"}`;
  byId("answer").replaceChildren(
    result.entity === null ? NIL : element("bdi", {}, best.name),
    element("small", {}, ` ${aside}`),
  );

  byId("weighing").hidden = !best;
  byId("attention").hidden = result.heatmap.before.length === 0;
  byId("heatmaps").replaceChildren(...heatmaps(result.heatmap));
  byId("rival-choice").hidden = rivals.length === 0;
  const isLabel = ({ id }) => Boolean(result.expected?.some((entity) => entity.id === id));
  const option = (rival) =>
    element(
      "option",
      { selected: isLabel(rival) },
      `${rival.name} (${chance(rival.probability)}${isLabel(rival) ? ", the label" : ""})`,
    );
  byId("rival").replaceChildren(...rivals.map(option));
  if (best) showWeighing();
}

/** `wanted` is a mention's place, or `text` that it holds. A later call takes over from an earlier one. */
export async function explain(wanted) {
  asked = wanted;
  byId("explanation").ariaBusy = "true";
  say("explain-state", "Asking the linker…");
  let job;
  try {
    const started = await api("POST", `${project}explanations/`, wanted);
    do {
      await sleep(POLL_MS);
      job = await api("GET", `jobs/${started.job}/`);
    } while (isUnfinished(job) && asked === wanted);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    job = { error: error.message };
  }
  if (asked !== wanted) return;
  byId("explanation").ariaBusy = null;
  say("explain-state", job.error);
  if (job.state === "done") show(job.result);
  else byId("explanation").hidden = true;
}

byId("rival").addEventListener("change", showWeighing);
byId("explain").addEventListener("submit", (event) => {
  event.preventDefault();
  explain({ text: event.target.elements.text.value });
});
