// The whole document, in which the expert can choose a span by keys or by mouse.

import { api } from "../api.js";
import { byId } from "../dom.js";
import { attempt } from "../problems.js";
import { Sheet } from "./sheet.js";
import { Text } from "./text.js";

const LONGEST_MENTION = 1000;
const TITLES = { read: "The whole document", correct: "Correct the span", add: "Mark a missed mention" };
const ACTIONS = { correct: "Use this span", add: "Label this mention" };

const dialog = byId("reader");
const sheet = new Sheet(byId("sheet"));
let text, mentions, own, chosen, purpose, finish;

export async function fetchDocument(assignment) {
  const found = await api("GET", `assignments/${assignment.id}/document/`);
  return { text: new Text(found.text), mentions: found.mentions };
}

/** `use` holds what to do with a span, for the purposes "correct" and "add". It may throw an ApiError. */
export async function openReader(assignment, current, selected, wanted, use) {
  [text, finish] = [null, use];
  sheet.load("Fetching the document…", {});
  setPurpose(wanted);
  dialog.showModal();
  await attempt(byId("reader-note"), async () => {
    ({ text, mentions } = await fetchDocument(assignment));
    own = assignment;
    sheet.load(text.string, {
      known: mentions.map((span) => text.range(span)),
      current: [text.range(current)],
    });
    choose(text.range(selected ?? current));
  });
}

function setPurpose(wanted) {
  purpose = dialog.dataset.purpose = wanted;
  byId("reader-title").textContent = TITLES[purpose];
  byId("use-span-words").textContent = ACTIONS[purpose] ?? "";
  byId("reader-note").replaceChildren();
  byId("sheet").focus();
  if (text) choose(chosen);
}

function choose(range) {
  if (!range || range[0] >= range[1]) return;
  chosen = range;
  sheet.reveal(range[0]);
  sheet.highlight("chosen", purpose === "read" ? [] : [range]);
  byId("chosen-words").textContent = text.string.slice(...range).slice(0, LONGEST_MENTION);
  byId("reader-note").replaceChildren();
}

const MOVES = {
  // One word on, or back.
  move: (step, [from, to], direction) => step(direction > 0 ? to : from, direction),
  start(step, [from, to], direction) {
    const word = direction > 0 ? step(step(from, 1)?.[1] ?? to, 1) : step(from, -1);
    return word && [word[0], to];
  },
  end(step, [from, to], direction) {
    const word = direction > 0 ? step(to, 1) : step(step(to, -1)?.[0] ?? from, -1);
    return word && [from, word[1]];
  },
};

for (const button of dialog.querySelectorAll("[data-move]")) {
  button.addEventListener("click", () => {
    const step = (at, direction) => text.step(at, direction, byId("by-letter").ariaPressed === "true");
    if (text) choose(MOVES[button.dataset.move](step, chosen, Number(button.dataset.direction)));
  });
}
for (const button of dialog.querySelectorAll("[data-for]"))
  button.addEventListener("click", () => setPurpose(button.dataset.for));
byId("by-letter").addEventListener("click", ({ currentTarget: button }) => {
  button.ariaPressed = String(button.ariaPressed !== "true");
});

document.addEventListener("selectionchange", () => {
  const range = dialog.open && text && sheet.selection();
  if (range) choose(range);
});

byId("open-find").addEventListener("click", () => byId("find").select());
byId("find").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !text) return;
  event.preventDefault();
  const wanted = event.target.value.trim();
  const found = wanted && text.find(wanted, chosen[0] + 1);
  if (!found) return byId("reader-note").replaceChildren("The document does not hold these words.");
  choose(found);
  byId("sheet").focus();
});

byId("use-span").addEventListener("click", async () => {
  if (!text) return;
  const span = text.span(chosen);
  const same = ({ start, end }) => start === span.start && end === span.end;
  if (span.end - span.start > LONGEST_MENTION)
    return byId("reader-note").replaceChildren("That is too long for a mention.");
  if (mentions.some(same) && !(purpose === "correct" && same(own)))
    return byId("reader-note").replaceChildren("These words are already a mention. Choose others.");
  await attempt(byId("reader-note"), async () => {
    await finish[purpose](span, text.passage(span));
    dialog.close();
  });
});
