// The frame of whatever an admin settles: the facts on one side, and the choices on the other.

import { element } from "../dom.js";
import { passageNodes } from "../passage.js";
import { attempt } from "../problems.js";

export const button = (words, onclick, className = "compact") =>
  element("button", { type: "button", className, onclick }, words);
export const badge = (words, tone = "") => element("span", { className: `badge ${tone}` }, words);
const stack = (...children) => element("div", { className: "stack" }, ...children);
export const folded = (title, ...children) =>
  element("details", {}, element("summary", {}, title), stack(...children));
export const quotation = (passage, margin) =>
  element("p", { className: "passage", dir: "auto" }, ...passageNodes(passage, margin));

/** A labelled text box, and its input. */
export function field(title, value) {
  const input = element("input", { value, dir: "auto", autocomplete: "off" });
  return [element("label", { className: "field" }, title, input), input];
}

/** `choices` is given a function that runs an action, and says on the card why it failed if it does. */
export function card(facts, choices) {
  const problem = element("p", { className: "notice error", role: "alert" });
  const controls = choices((action) => attempt(problem, action));
  return element("article", { className: "card case" }, stack(...facts), stack(...controls, problem));
}
