// The linker's errors by kind, with examples.

import { api, project } from "../api.js";
import { byId, draw, element } from "../dom.js";
import { say, wholePercent, whyUnscored, withhold } from "../figures.js";
import { count, interval, number, percent } from "../format.js";
import { explain } from "./explanation.js";
import { named, quoted } from "./quoting.js";

const MARGIN = 110;

const choices = [...byId("causes").querySelectorAll("input")];
let kinds = [];
let explainable;

function exampleItem({ document, start, end, passage, expected, answer, confidence }) {
  function onclick() {
    byId("why").focus();
    byId("why").scrollIntoView();
    explain({ document, start, end });
  }
  const why = element("button", { type: "button", className: "quiet", onclick }, "Why?");
  why.ariaLabel = `Why? Explain the answer to “${passage.mention}”`;
  return element(
    "li",
    {},
    element("p", { dir: "auto" }, ...quoted(passage, MARGIN)),
    element(
      "dl",
      {},
      element("dt", {}, "Label"),
      element("dd", {}, ...named(expected)),
      element("dt", {}, "Linker"),
      element(
        "dd",
        {},
        ...named(answer),
        element("small", {}, ` · ${wholePercent(Math.min(confidence, 0.99))} sure`),
      ),
    ),
    explainable && why,
  );
}

function showExamples() {
  const chosen = choices.find((choice) => choice.checked);
  const { examples } = kinds.find(({ cause }) => cause === chosen.value);
  say(
    "cause-note",
    examples.length ? chosen.dataset.note : "There is no error of this kind among the scored mentions.",
  );
  draw(byId("examples"), [examples, explainable], () => examples.map(exampleItem));
}

export async function showErrors(status, model) {
  const found = await api("GET", `${project}errors/${model ? `?model=${model}` : ""}`);
  kinds = found.kinds;
  explainable = byId("model").selectedIndex === 0;
  const total = kinds.reduce((sum, kind) => sum + kind.count, 0);
  say(
    "errors-note",
    found.n > 0 &&
      `Version ${found.version} makes ${count(total, "error")} on ${count(found.n, "scored mention")}. Mending the knowledge base for these very examples would flatter the accuracy, so look for what they have in common.`,
  );
  if (withhold("errors", found.n === 0 && whyUnscored(status))) return;

  for (const { cause, count: errors, share } of kinds) {
    const [, figure, note] = choices
      .find(({ value }) => value === cause)
      .parentElement.querySelectorAll("span");
    figure.textContent = number(errors);
    note.textContent = `${percent(share.value)} of mentions (${interval(share)})`;
  }
  if (!choices.some((choice) => choice.checked)) {
    const commonest = kinds.toSorted((a, b) => b.count - a.count)[0];
    choices.find(({ value }) => value === commonest.cause).checked = true;
  }
  showExamples();
}

byId("causes").addEventListener("change", showExamples);
