// Draws a reply of `next/`, and the answer that the expert is putting together.

import { byId, element } from "../dom.js";
import { answerInWords, entityRows } from "../entity.js";
import { count, number } from "../format.js";
import { passageNodes } from "../passage.js";

export function showProgress({ spent, budget, share }) {
  const goal = Math.min(share.budget ?? Infinity, share.spent + budget - spent);
  const sharing = share.budget === null && share.spent < spent;
  Object.assign(byId("budget"), sharing ? { max: budget, value: spent } : { max: goal, value: share.spent });
  byId("budget-text").textContent = sharing
    ? `${count(share.spent, "answer")} by you · ${number(budget - spent)} left for the team`
    : `${number(share.spent)} of ${count(Math.max(goal, share.spent), "answer")} given`;
}

export function showPanel(state, detail = "") {
  for (const panel of document.querySelectorAll("[data-state]")) {
    panel.hidden = panel.dataset.state !== state;
    const explanation = panel.querySelector(".detail");
    if (explanation && !panel.hidden && explanation.textContent !== detail) explanation.textContent = detail;
  }
}

export function showAssignment(draft, choose) {
  const { id, document: source, candidates } = draft.assignment;
  showPanel("ready");
  byId("workbench").dataset.assignment = id;
  byId("source").textContent = source;
  byId("candidates").replaceChildren(...entityRows(candidates, choose));
  byId("no-candidates").hidden = candidates.length > 0;
  byId("correcting").hidden = !draft.earlier;
  byId("earlier-answer").textContent = draft.earlier ? answerInWords(draft.earlier) : "";
  byId("earlier-ids").textContent = draft.earlier?.entities.map(({ id }) => id).join(" + ") ?? "";
  showDraft(draft);
  scrollTo(0, 0);
  focusPassage();
}

/** Off the button that was just pressed, and onto the text that a screen reader should read next. */
export const focusPassage = () => byId("passage").focus({ preventScroll: true });

export function showDraft({ assignment, passage, span, several, flagged, note }) {
  const text = byId("passage");
  text.replaceChildren(...passageNodes(passage));
  text.scrollTop = text.querySelector("mark").offsetTop - text.clientHeight / 2;
  byId("mention").textContent = passage.mention;

  const moved = span.start !== assignment.start || span.end !== assignment.end;
  const remarks = [
    moved && ["Span corrected from “", element("bdi", {}, assignment.passage.mention), "”."],
    flagged && ["Flagged for an admin", note && ": ", element("bdi", {}, note || ".")],
  ].filter(Boolean);
  if (remarks.length) remarks.push([element("small", {}, "This is saved with your answer, or with a skip.")]);
  byId("remarks").replaceChildren(...remarks.map((parts) => element("p", {}, ...parts)));

  byId("several").hidden = !several;
  byId("toggle-several").ariaPressed = String(Boolean(several));
  byId("several-names").textContent = several?.length
    ? answerInWords({ entities: several })
    : "Choose each entity, by its key or by search.";
  for (const button of byId("candidates").querySelectorAll("button"))
    button.ariaPressed = several ? String(several.some(({ id }) => id === button.dataset.entity)) : null;
}
