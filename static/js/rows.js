// The parts of a table of things that can be removed.

import { api } from "./api.js";
import { byId, element } from "./dom.js";
import { attempt } from "./problems.js";

export const cell = (...children) => element("td", {}, ...children);
export const endCell = (child) => element("td", { className: "end" }, child);

/** A button that deletes `path` and then calls `removed`. It first asks the `question`, if there is one. */
export function remover(verb, name, path, removed, question) {
  const onclick = () =>
    (!question || confirm(question)) && attempt(byId("problem"), () => api("DELETE", path).then(removed));
  return element("button", { className: "quiet", ariaLabel: `${verb} ${name}`, onclick }, verb);
}
