import { element } from "../dom.js";

const TYPES_SHOWN = 3;

/** What tells an entity from its namesakes: name, types, id and description. */
export function describeEntity({ id, name, description, types }) {
  return element(
    "span",
    { className: "entity" },
    element(
      "span",
      { className: "heading" },
      element("strong", { dir: "auto" }, name),
      ...types
        .slice(0, TYPES_SHOWN)
        .map((type) => element("span", { className: "badge", dir: "auto" }, type)),
      element("code", { dir: "auto" }, id),
    ),
    description &&
      element("span", { className: "description", dir: "auto", title: description }, description),
  );
}
