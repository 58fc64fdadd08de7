// Entities that a revised knowledge base has removed, and what their labels are to mean.

import { api, project } from "../api.js";
import { byId, element } from "../dom.js";
import { describeEntity } from "../entity.js";
import { count, number } from "../format.js";
import { poll } from "../polling.js";
import { Search } from "../search.js";
import { badge, button, card, folded, quotation } from "./card.js";
import { showWaiting } from "./waiting.js";

const MARGIN = 80;

function removedCard({ id, entity, name, fate, successor, labels, passages }) {
  const facts = [
    element(
      "p",
      { className: "row" },
      element("strong", { dir: "auto" }, name),
      element("code", { className: "muted", dir: "auto" }, entity),
      badge(count(labels.length, "label"), fate === "removed" ? "running" : "done"),
    ),
    ...passages.map((passage, index) =>
      element(
        "div",
        {},
        element("small", {}, "Document ", element("bdi", {}, labels[index].document)),
        quotation(passage, MARGIN),
      ),
    ),
  ];
  return card(facts, (attempt) => {
    const settle = (successor) =>
      attempt(async () => {
        await api("PUT", `${project}removed/${id}/`, { successor });
        await Promise.all([refresh(), showWaiting()]);
        byId("removed-cases").focus({ preventScroll: true });
      });
    const choices = [
      new Search(({ id }) => settle(id), "Search for the entity that takes its place").node,
      button("Not in the knowledge base", () => settle(null)),
    ];
    if (fate === "removed") return choices;
    return [
      element("small", {}, "Its labels now mean"),
      successor ? describeEntity(successor) : element("strong", {}, "not in the knowledge base"),
      folded("Change", ...choices),
    ];
  });
}

async function refresh() {
  const { results, waiting } = await api("GET", `${project}removed/`);
  byId("removed").hidden = results.length === 0;
  byId("removed-size").textContent = waiting ? number(waiting) : "";
  byId("removed-cases").replaceChildren(...results.map(removedCard));
  byId("more-removed").hidden = waiting <= results.length;
  return true;
}

await poll(refresh, 2000);
