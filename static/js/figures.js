// Small pieces that the dashboard and the insights share.

import { byId, element } from "./dom.js";

/** Sets an element's text to the sentences that apply. */
export const say = (id, ...sentences) => (byId(id).textContent = sentences.filter(Boolean).join(" "));

export const wholePercent = (share) => `${Math.round(100 * share)}%`;

/** A table row that is headed by `heading`, with its figures set to the right. */
export const figureRow = (heading, ...figures) =>
  element("tr", {}, element("td", {}, ...[heading].flat()), ...figures.map(figureCell));

const figureCell = (figure) => element("td", { className: "end" }, figure);

/** Shows `reason` in place of a section's content, or the content if there is none. Returns the reason. */
export function withhold(id, reason) {
  byId(id).hidden = Boolean(reason);
  byId(`no-${id}`).hidden = !reason;
  say(`no-${id}`, reason);
  return reason;
}

export const isUnfinished = (job) => ["queued", "running"].includes(job?.state);

/** Why a linker has not been scored yet. */
export function whyUnscored(status) {
  if (status.scored_on === "nothing")
    return "Nothing measures accuracy yet. Upload a labelled test set, or add documents and give the audit a share of the budget under Settings.";
  return "This appears with the first audit answer. Start labelling: audit mentions come early.";
}

/** Calls `refresh` only when its argument differs from the last one that it succeeded with. */
export function whenChanged(refresh) {
  let last;
  return async (state) => {
    if (last === JSON.stringify(state)) return;
    await refresh();
    last = JSON.stringify(state);
  };
}

/** A percentage field whose value the browser remembers for this project. Gives a query string for it. */
export function rememberedShare(id, onChange) {
  const input = byId(id);
  const key = `${id}:${document.body.dataset.project}`;
  input.value = localStorage.getItem(key) ?? input.value;
  input.addEventListener("change", () => {
    if (!input.reportValidity()) return;
    localStorage.setItem(key, input.value);
    // If this call fails, the next poll says so and tries again.
    onChange().catch(console.error);
  });
  return () => (localStorage.getItem(key) ? `?${id}=${localStorage.getItem(key) / 100}` : "");
}
