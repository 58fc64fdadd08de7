// A proposed entity, to accept, merge or reject.

import { api, project } from "../api.js";
import { element } from "../dom.js";
import { describeEntity } from "../entity.js";
import { count } from "../format.js";
import { passageNodes } from "../passage.js";
import { attempt } from "../problems.js";
import { Search } from "../search.js";
import { badge, button } from "./case.js";

const MARGIN = 150;

function field(title, value) {
  const input = element("input", { value, dir: "auto", autocomplete: "off" });
  return [element("label", { className: "field" }, title, input), input];
}

export function proposalCard(proposal, settled) {
  const { id, entity, state, proposer, uses, passage } = proposal;
  const problem = element("p", { className: "notice error", role: "alert" });
  const settle = (body) =>
    attempt(problem, async () => {
      await api("PUT", `${project}proposals/${id}/`, body);
      await settled();
    });
  const origin = proposer
    ? ["Proposed by ", element("bdi", {}, proposer)]
    : ["Proposed in the uploaded file"];
  return element(
    "article",
    { className: "card case" },
    element(
      "div",
      { className: "stack" },
      element("p", { className: "small" }, ...origin, ` · in ${count(uses, "answer")}`),
      describeEntity({ ...entity, proposed: false }),
      passage && element("p", { className: "passage", dir: "auto" }, ...passageNodes(passage, MARGIN)),
    ),
    element(
      "div",
      { className: "stack" },
      ...(state === "pending" ? choices : outcome)(proposal, settle),
      problem,
    ),
  );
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
