// A proposed entity, to accept, merge or reject.

import { api, project } from "../api.js";
import { element } from "../dom.js";
import { describeEntity } from "../entity.js";
import { count } from "../format.js";
import { Search } from "../search.js";
import { badge, button, card, field, quotation } from "./card.js";

const MARGIN = 150;

export function proposalCard(proposal, settled) {
  const { id, entity, state, proposer, uses, passage } = proposal;
  const origin = proposer
    ? ["Proposed by ", element("bdi", {}, proposer)]
    : ["Proposed in the uploaded file"];
  const facts = [
    element("p", { className: "small" }, ...origin, ` · in ${count(uses, "answer")}`),
    describeEntity({ ...entity, proposed: false }),
    passage && quotation(passage, MARGIN),
  ];
  return card(facts, (attempt) => {
    const settle = (body) => attempt(() => api("PUT", `${project}proposals/${id}/`, body).then(settled));
    return (state === "pending" ? choices : outcome)(proposal, settle);
  });
}

function choices({ entity }, settle) {
  const [nameField, name] = field("Name", entity.name);
  const [descriptionField, description] = field("Description", entity.description);
  const search = new Search(({ id }) => settle({ state: "merged", merged_into: id }), "Merge it with…");
  search.node.hidden = true;
  const accept = () => settle({ state: "accepted", name: name.value, description: description.value });
  const merge = () => {
    search.node.hidden = false;
    search.open(entity.name);
  };
  return [
    nameField,
    descriptionField,
    element(
      "div",
      { className: "row" },
      button("Accept", accept, "compact primary"),
      button("Merge with an entity…", merge),
      button("Reject", () => settle({ state: "rejected" })),
    ),
    search.node,
  ];
}

function outcome({ state, merged_into: target }, settle) {
  return [
    element(
      "p",
      { className: "row" },
      badge(state, state === "accepted" ? "done" : ""),
      state !== "accepted" && button("Reopen", () => settle({ state: "pending" }), "quiet"),
    ),
    target && describeEntity(target),
  ];
}
