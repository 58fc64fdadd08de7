// Choosing the linker that the export page tries, bundles and links with.

import { api, project } from "../api.js";
import { byId, draw, element } from "../dom.js";
import { count, interval, moment, percent } from "../format.js";

const group = byId("models");
const { live } = group.dataset;
// The dashboard's link names the model that it recommends.
const preferred = new URLSearchParams(location.search).get("model") ?? group.dataset.preferred;
const rows = new Map([...group.querySelectorAll("[data-model]")].map((row) => [row.dataset.model, row]));
const particular = byId("earlier").querySelector("input");
const versionList = byId("earlier").querySelector("select");

let newest = new Map();
let touched = false;
group.addEventListener("change", () => {
  touched = true;
  versionList.hidden = !particular.checked;
});

/** The live model goes by name, so that it is first trained on every answer. */
export function chosenLinker() {
  if (particular.checked) return { version: Number(versionList.value) };
  const model = group.querySelector("[data-model]:has(:checked)")?.dataset.model ?? live;
  return model !== live && newest.has(model) ? { version: newest.get(model).version } : { model };
}

export async function showModels() {
  const [{ models, recommended }, all] = await Promise.all(
    ["models/", "versions/"].map((path) => api("GET", project + path)),
  );
  newest = new Map(models.map((point) => [point.model, point]));
  for (const [model, row] of rows) {
    const point = newest.get(model);
    row.hidden = !point && model !== live;
    row.querySelector(".badge").hidden = model !== recommended || models.length < 2;
    row.querySelector("small").textContent = `${model} · ${provenance(model, point)}`;
    draw(row.querySelector(".score"), point ?? null, score);
  }
  if (!touched || group.querySelector("[hidden] :checked:is(input)"))
    rows.get(newest.has(preferred) ? preferred : live).querySelector("input").checked = true;
  byId("untuned").hidden = models.length !== 1;
  const versions = all.filter(({ kept }) => kept);
  byId("earlier").hidden = versions.length === 0;

  const selected = versionList.value;
  draw(versionList, { versions, current: all.find((v) => v.version === models[0]?.version)?.series }, options);
  if (selected) versionList.value = selected;
}

function provenance(model, point) {
  if (!point) return "not trained yet";
  if (model === live) return "exported with every answer so far";
  return `version ${point.version}, from ${count(point.labels, "label")}`;
}

function score(point) {
  if (!point) return [];
  if (point.accuracy === null) return [element("small", {}, "not scored yet")];
  const doubt = `${interval(point)}, ${count(point.n, "mention")}`;
  return [element("strong", {}, `${percent(point.accuracy)} right`), element("small", {}, doubt)];
}

function options({ versions, current }) {
  const option = ({ version, model, labels, created_at: made }) =>
    element("option", { value: version }, `Version ${version}: ${model}, ${count(labels, "label")}, ${moment(made)}`);
  const listed = (isCurrent) => versions.filter((v) => (v.series === current) === isCurrent).map(option).reverse();
  const earlier = listed(false);
  const label = "Before the data or settings last changed (as a bundle only)";
  return [...listed(true), ...(earlier.length ? [element("optgroup", { label }, ...earlier)] : [])];
}
