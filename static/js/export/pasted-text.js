// Linking a pasted text, and showing each mention's entity and runners-up.

import { api, project } from "../api.js";
import { byId, element } from "../dom.js";
import { count, percent } from "../format.js";
import { poll } from "../polling.js";

const POLL_MS = 300;
const NIL = "Not in the knowledge base";

export async function linkText(text, linker) {
  const { job: id } = await api("POST", `${project}link-text/`, { text, ...linker });
  byId("linked").replaceChildren();
  byId("linking").textContent = "Waiting for a worker…";
  await poll(async () => {
    const job = await api("GET", `jobs/${id}/`);
    if (job.step) byId("linking").textContent = `${job.step}…`;
    if (["queued", "running"].includes(job.state)) return false;
    const failure = element("p", { className: "notice error", role: "alert" }, job.error ?? "It was cancelled.");
    byId("linked").replaceChildren(...(job.state === "done" ? linked(text, job.result) : [failure]));
    return true;
  }, POLL_MS);
  byId("linking").textContent = "";
}

function linked(text, { links, version }) {
  if (links.length === 0) {
    const advice = "It finds the knowledge base’s names and the strings that were linked in labels.";
    return [element("p", { className: "notice" }, `The linker found no mention in this text. ${advice}`)];
  }
  // Offsets count code points, and a string's own indices do not.
  const characters = [...text];
  const between = (start, end) => characters.slice(start, end).join("");
  const detail = element("div", { className: "stack tight", ariaLive: "polite" });
  const marks = links.map((link, index) => mark(between(link.start, link.end), link, () => choose(index)));

  function choose(chosen) {
    for (const [index, node] of marks.entries()) node.ariaPressed = String(index === chosen);
    const heading = element("h3", {}, "“", element("bdi", {}, marks[chosen].textContent), "”");
    detail.replaceChildren(heading, ranking(links[chosen]));
  }
  choose(0);

  const parts = links.flatMap((link, index) => [between(links[index - 1]?.end ?? 0, link.start), marks[index]]);
  const advice = links.length > 1 ? " Choose one to see its runners-up." : "";
  return [
    element("p", { className: "small" }, `Version ${version} found ${count(links.length, "mention")}.${advice}`),
    element("p", { className: "passage", dir: "auto" }, ...parts, between(links.at(-1).end)),
    detail,
  ];
}

function mark(words, { entity, confidence, candidates }, onclick) {
  function onkeydown(event) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  }
  const title = `${entity === null ? NIL : candidates[0].name}, ${percent(confidence)}`;
  const className = entity === null ? "nil" : "";
  return element("mark", { className, title, role: "button", tabIndex: 0, onclick, onkeydown }, words);
}

function ranking({ entity, confidence, candidates }) {
  const rivals = entity === null ? [{ name: NIL, probability: confidence }, ...candidates] : candidates;
  const row = ({ id, name, probability }) =>
    element(
      "li",
      {},
      element("span", {}, element("bdi", {}, name), " ", id && element("code", { dir: "auto" }, id)),
      element("progress", { value: probability, ariaHidden: "true" }),
      element("span", { className: "end" }, percent(probability)),
    );
  return element("ol", { className: "plain ranking" }, ...rivals.map(row));
}
