// Entities and answers in words.

import { element } from "./dom.js";

const TYPES_SHOWN = 3;
const KINDS = {
  nil: "not in the knowledge base",
  not_a_mention: "not a mention",
  skip: "skipped",
  undo: "withdrawn",
};

const pieces = (text) => text.split(/([\p{L}\p{N}\p{M}]+)/u);
const plainName = ({ name, alias }) => (alias ?? name).replace(/\s*\(.*\)$/, "").toLowerCase();
const termsOf = ({ description, types }) => new Set([...pieces(description.toLowerCase()), ...types]);

export const answerInWords = ({ kind, entities }) =>
  KINDS[kind] ?? entities.map(({ name }) => name).join(" + ");

/** In a list, the first entity's namesakes have the words and types that no other of them has stand out. */
export function describeEntity(entity, list = []) {
  const { id, name, alias, description, types, proposed } = entity;
  const namesakes = list.filter((other) => plainName(other) === plainName(list[0]));
  const shared = namesakes.includes(entity) ? namesakes.filter((other) => other !== entity).map(termsOf) : [];
  const tells = (term) => shared.length > 0 && !shared.some((terms) => terms.has(term));
  const words = pieces(description).map((piece, index) =>
    index % 2 && tells(piece.toLowerCase()) ? element("span", { className: "telling" }, piece) : piece,
  );
  const badge = (type) =>
    element("span", { className: tells(type) ? "badge telling" : "badge", dir: "auto" }, type);
  return element(
    "span",
    { className: "entity" },
    element(
      "span",
      { className: "heading" },
      element("strong", { dir: "auto" }, name),
      alias && element("span", { className: "alias" }, "also “", element("bdi", {}, alias), "”"),
      proposed && element("span", { className: "badge running" }, "proposed"),
      ...types
        .toSorted((a, b) => tells(b) - tells(a))
        .slice(0, TYPES_SHOWN)
        .map(badge),
      element("code", { dir: "auto" }, id),
    ),
    description && element("span", { className: "description", dir: "auto", title: description }, ...words),
  );
}

/** List items that call `choose` with their entity. `keyed` gives the first nine a digit key. */
export function entityRows(entities, choose, { keyed = true } = {}) {
  return entities.map((entity, index) => {
    const button = element(
      "button",
      { type: "button", onclick: () => choose(entity) },
      describeEntity(entity, entities),
    );
    button.dataset.entity = entity.id;
    return element("li", {}, keyed ? withDigit(button, index) : button);
  });
}

export function withDigit(button, index) {
  if (index < 9) {
    button.dataset.key = index + 1;
    button.prepend(element("kbd", {}, button.dataset.key));
  }
  return button;
}
