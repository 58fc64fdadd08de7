// The expert's own answers, newest first, from which any can be taken up again.

import { api, project } from "../api.js";
import { byId, element } from "../dom.js";
import { answerInWords, withDigit } from "../entity.js";
import { passageNodes } from "../passage.js";
import { attempt } from "../problems.js";

const MARGIN = 34;
const [list, note, older] = ["history-list", "history-note", "older"].map(byId);

export function openHistory(correct) {
  list.replaceChildren();
  byId("history").showModal();
  return showPage(1, correct);
}

function showPage(page, correct) {
  older.hidden = true;
  return attempt(note, async () => {
    const { results, more } = await api("GET", `${project}answers/?page=${page}`);
    const first = list.children.length;
    list.append(
      ...results.map((answer, index) => element("li", {}, withDigit(row(answer, correct), first + index))),
    );
    note.textContent = list.children.length
      ? "Choose one to correct it. That costs nothing."
      : "You have given no answer yet.";
    list.children[first]?.firstChild.focus();
    Object.assign(older, { hidden: !more, onclick: () => showPage(page + 1, correct) });
  });
}

function row(answer, correct) {
  return element(
    "button",
    { type: "button", onclick: () => attempt(note, () => correct(answer)) },
    element(
      "span",
      { className: "entity" },
      element("span", { className: "description", dir: "auto" }, ...passageNodes(answer.passage, MARGIN)),
      element(
        "span",
        { className: "heading" },
        element("strong", { dir: "auto" }, answerInWords(answer)),
        answer.flagged && element("span", { className: "badge running" }, "flagged"),
        element("span", { className: "alias gist", dir: "auto" }, answer.entities[0]?.description),
        element("code", { dir: "auto" }, answer.entities.map(({ id }) => id).join(" + ")),
      ),
    ),
  );
}

list.addEventListener("keydown", (event) => {
  const item = event.target.closest("li");
  const next = { ArrowDown: item.nextElementSibling, ArrowUp: item.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.firstChild.focus();
});
