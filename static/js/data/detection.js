// The project's choices for finding mentions in raw text, and what they find in a previewed file.

import { api, project } from "../api.js";
import { byId, element } from "../dom.js";
import { count, number } from "../format.js";
import { onSubmit, values } from "../forms.js";
import { passageNodes } from "../passage.js";
import { poll } from "../polling.js";
import { attempt } from "../problems.js";

const PATH = `${project}detection/`;
const MARGIN = 50;
let changed;
// Each change of the list waits for the one before, so that quick clicks all count.
let saving = Promise.resolve();

async function save(changes) {
  drawExcluded((await api("PATCH", PATH, changes)).excluded);
  changed();
}

function edit(change) {
  const saved = saving.then(async () => save({ excluded: [...new Set(change((await api("GET", PATH)).excluded))] }));
  saving = Promise.allSettled([saved]);
  return saved;
}

const exclude = (strings) => edit((excluded) => [...excluded, ...strings]);
const button = (words, ariaLabel, className, action) =>
  element("button", { type: "button", className, ariaLabel, onclick: () => attempt(byId("problem"), action) }, words);

function drawExcluded(excluded) {
  const chip = (string) =>
    element(
      "li",
      {},
      element("bdi", {}, string),
      button("×", `Stop excluding ${string}`, "quiet", () => edit((all) => all.filter((other) => other !== string))),
    );
  byId("excluded").replaceChildren(...excluded.map(chip));
  byId("excluded").hidden = excluded.length === 0;
  byId("none-excluded").hidden = excluded.length > 0;
}

/** `onChange` is called when other mentions would be found. */
export function watchDetection(onChange) {
  const choices = byId("detection-choices");
  changed = onChange;
  onSubmit(choices, async () => {
    const given = values(choices);
    await save({ ...given, model_types: given.model_types.split(/[\s,]+/).filter(Boolean) });
    return "Saved.";
  });
  onSubmit(byId("exclusion"), async (form) => {
    await exclude([values(form).string]);
    form.reset();
  });
  return poll(async () => {
    const { aliases, proper_names: properNames, model, model_types: types, excluded } = await api("GET", PATH);
    const { elements } = choices;
    [elements.aliases.checked, elements.proper_names.checked] = [aliases, properNames];
    [elements.model.value, elements.model_types.value] = [model, types.join(", ")];
    drawExcluded(excluded);
    return true;
  }, 2000);
}

function stringRow({ string, count: times, common_word: common, samples: [sample] }) {
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, element("bdi", {}, string), " ", common && element("span", { className: "badge running" }, "common word")),
    element("td", { className: "end" }, number(times)),
    element("td", { className: "muted", dir: "auto" }, ...passageNodes(sample, MARGIN)),
    element("td", { className: "end" }, button("Exclude", `Exclude ${string}`, "compact", () => exclude([string]))),
  );
}

export function detected({ documents, mentions, strings, whole }) {
  const common = strings.filter(({ common_word: common }) => common).map(({ string }) => string);
  const where = whole ? count(documents, "raw text") : `the beginning of the upload (${count(documents, "raw text")})`;
  const headings = [["Found most often"], ["Times", "end"], ["For example"], ["Never a mention", "end"]];
  byId("detection").open = true;
  return element(
    "div",
    { className: "stack tight" },
    element(
      "div",
      { className: "row spread" },
      element("h3", {}, `${count(mentions, "mention")} found in ${where}`),
      common.length > 0 && button(`Exclude the ${count(common.length, "common word")}`, null, "compact", () => exclude(common)),
    ),
    mentions
      ? element("p", { className: "muted" }, "Exclude any alias that is an ordinary word here, or experts will spend the budget on rejecting it.")
      : element("p", { className: "notice warning" }, "There would be nothing to label. Add aliases to the knowledge base, or change how mentions are found, below."),
    mentions > 0 &&
      element(
        "div",
        { className: "scroller strings", tabIndex: 0, role: "group", ariaLabel: "Strings found" },
        element(
          "table",
          {},
          element("thead", {}, element("tr", {}, ...headings.map(([words, className = ""]) => element("th", { className }, words)))),
          element("tbody", {}, ...strings.map(stringRow)),
        ),
      ),
  );
}
