// Draws a reply of `next/` or `undo/`.

import { byId, element } from "../dom.js";
import { number } from "../format.js";
import { describeEntity } from "./entity.js";

const DIGIT_KEYS = 9;

export function showTurn({ state, detail, spent, budget, assignment }, choose) {
  Object.assign(byId("budget"), { max: budget, value: spent });
  byId("budget-text").textContent = `${number(spent)} of ${number(budget)} answers given`;
  for (const panel of document.querySelectorAll("[data-state]")) {
    panel.hidden = panel.dataset.state !== state;
    const explanation = panel.querySelector(".detail");
    if (explanation && !panel.hidden && explanation.textContent !== detail) explanation.textContent = detail;
  }
  if (state === "ready") showAssignment(assignment, choose);
}

function showAssignment({ id, document: source, passage, candidates }, choose) {
  byId("workbench").dataset.assignment = id;
  byId("source").textContent = source;
  byId("passage").replaceChildren(passage.before, element("mark", {}, passage.mention), passage.after);
  byId("mention").textContent = passage.mention;
  byId("candidates").replaceChildren(
    ...candidates.map((entity, index) => candidateRow(entity, index + 1, choose)),
  );
  byId("no-candidates").hidden = candidates.length > 0;
  document.querySelector(".chosen")?.classList.remove("chosen");
  // Off the button that was just pressed, and onto the text that a screen reader should read next.
  byId("passage").focus({ preventScroll: true });
  scrollTo(0, 0);
  byId("passage").querySelector("mark").scrollIntoView({ block: "nearest" });
}

function candidateRow(entity, position, choose) {
  const button = element(
    "button",
    { type: "button", onclick: () => choose(entity, button) },
    describeEntity(entity),
  );
  if (position <= DIGIT_KEYS) {
    button.dataset.key = position;
    button.prepend(element("kbd", {}, String(position)));
  }
  return element("li", {}, button);
}
