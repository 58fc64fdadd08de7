// Passages and entities as nodes.

import { element } from "../dom.js";

export const NIL = "Not in the knowledge base";

/** The marked mention with about `margin` characters on each side, cut between words where there are any. */
export function quoted({ before, mention, after }, margin) {
  const [left, right] = [[...before], [...after]];
  const start =
    left.length > margin
      ? `… ${left
          .slice(-margin)
          .join("")
          .replace(/^\S{0,25}\s/, "")}`
      : before;
  const end =
    right.length > margin
      ? `${right
          .slice(0, margin)
          .join("")
          .replace(/\s\S{0,25}$/, "")} …`
      : after;
  return [start, element("mark", {}, mention), end];
}

/** Names with their ids, which is all that tells some namesakes apart. */
export function named(entities) {
  if (entities.length === 0) return [NIL];
  return entities.flatMap(({ id, name }, position) => [
    position ? " and " : "",
    element("bdi", {}, name),
    id.replaceAll("_", " ") === name ? "" : element("small", {}, " ", element("bdi", {}, id)),
  ]);
}

/** A word of a description. An entity's type counts as one, and the model marks it with a prefix. */
export const described = (word) => word.replace(/^type:(.*)/s, "$1 (type)");
