// The labelling loop: show a mention, take one answer, save it, show the next.

import { api, ApiError, project } from "../api.js";
import { byId } from "../dom.js";
import { answerInWords } from "../entity.js";
import { onSubmit, values } from "../forms.js";
import { showAchievement } from "../label/ending.js";
import { openHistory } from "../label/history.js";
import { listenForKeys } from "../label/keys.js";
import { offerNearest } from "../label/nearest.js";
import { deliver, leftOver } from "../label/outbox.js";
import { fetchDocument, openReader } from "../label/reader.js";
import { focusPassage, showAssignment, showDraft, showPanel, showProgress } from "../label/screen.js";
import { selectionIn } from "../label/sheet.js";
import { codePoints } from "../passage.js";
import { poll, sleep } from "../polling.js";
import { clearProblem, showProblem } from "../problems.js";
import { Search } from "../search.js";

// Nobody reads a mention this fast, so a key that comes sooner was meant for the one before.
const READING_MS = 200;
const POLL_MS = 2000;

const search = new Search(choose, "Not listed? Search the knowledge base");
// The mention on screen, with all that goes into its answer besides the choice itself.
let draft = null;
// Counts the expert's actions, so that a poll which began before one cannot draw over it.
let actions = 0;

const isBusy = () => byId("labelling").ariaBusy === "true";
const setBusy = (busy) => (byId("labelling").ariaBusy = String(busy));
const closeDialog = () => document.querySelector("dialog[open]")?.close();
const onClick = (id, action) => byId(id).addEventListener("click", () => isBusy() || action());

async function begin(assignment, changes = {}) {
  draft = { assignment, passage: assignment.passage, span: assignment, flagged: false, note: "", ...changes };
  search.close();
  showAssignment(draft, choose);
  setBusy(true);
  await sleep(READING_MS);
  setBusy(false);
}

function amend(changes) {
  showDraft(Object.assign(draft, changes));
}

async function present(turn) {
  showProgress(turn);
  if (turn.assignment) return begin(turn.assignment);
  draft = null;
  showPanel(turn.paused && turn.state === "waiting" ? "paused" : turn.state, turn.detail);
  setBusy(false);
}

/** Shows `first` or else asks, and goes on asking until there is a mention. */
function advance(first) {
  const began = ++actions;
  return poll(async () => {
    if (began !== actions) return true;
    const turn = first ?? (await api("POST", `${project}next/`));
    first = null;
    if (began === actions) await present(turn);
    if (turn.state === "finished") await showAchievement(turn);
    return turn.state === "ready";
  }, POLL_MS);
}

async function answer(kind, entities = []) {
  if (isBusy() || !draft) return;
  setBusy(true);
  closeDialog();
  search.close();
  const { assignment, passage, span, flagged, note } = draft;
  const body = {
    kind,
    entities: entities.map(({ id }) => id),
    start: span.start,
    end: span.end,
    flagged,
    note,
  };
  const summary = `${passage.mention} → ${answerInWords({ kind, entities })}`;
  advance(await deliver({ assignment: assignment.id, body, summary }));
}

function choose(entity) {
  if (!draft?.several) return answer("entity", [entity]);
  const others = draft.several.filter(({ id }) => id !== entity.id);
  closeDialog();
  search.close();
  amend({ several: others.length < draft.several.length ? others : [...others, entity] });
  focusPassage();
}

async function undo() {
  setBusy(true);
  actions += 1;
  try {
    const turn = await api("POST", `${project}undo/`);
    clearProblem();
    byId("save-state").textContent = "";
    byId("last-answer").textContent = "Your last answer is withdrawn.";
    await present(turn);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 409) byId("last-answer").textContent = error.message;
    else showProblem(error);
    await advance();
  }
}

async function correct(earlier) {
  const assignment = await api("GET", `assignments/${earlier.assignment}/`);
  const moved = earlier.start !== assignment.start || earlier.end !== assignment.end;
  const passage = moved ? (await fetchDocument(assignment)).text.passage(earlier) : assignment.passage;
  actions += 1;
  closeDialog();
  await begin(assignment, { earlier, passage, span: earlier, flagged: earlier.flagged, note: earlier.note });
}

/** The span that the mouse has selected in the passage, if any. */
function selectedSpan() {
  const range = selectionIn(byId("passage"));
  const origin = draft.span.start - codePoints(draft.passage.before);
  const [start, end] =
    range?.map((at) => origin + codePoints(byId("passage").textContent.slice(0, at))) ?? [];
  return range && { start, end };
}

function read(purpose) {
  const { assignment } = draft;
  return openReader(assignment, draft.span, selectedSpan(), purpose, {
    correct: (span, passage) => amend({ span, passage }),
    add: async (span) => void advance(await api("POST", `assignments/${assignment.id}/mentions/`, span)),
  });
}

function openForm(id, fields) {
  closeDialog();
  const form = byId(id).querySelector("form");
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
  byId(id).showModal();
}

const propose = () => openForm("propose", { name: draft.passage.mention, description: "" });

onClick("nil", () => offerNearest(draft, choose));
onClick("confirm-nil", () => answer("nil"));
onClick("not-a-mention", () => answer("not_a_mention"));
onClick("skip", () => answer("skip"));
onClick("toggle-several", () => amend({ several: draft.several ? null : [] }));
onClick("confirm-several", () => draft.several.length && answer("entity", draft.several));
onClick("toggle-descriptions", () => {
  const button = byId("toggle-descriptions");
  button.ariaPressed = String(button.ariaPressed !== "true");
});
onClick("undo", undo);
onClick("open-history", () => openHistory(correct));
onClick("stop-correcting", () => advance());
onClick("open-flag", () => openForm("flag", { note: draft.note }));
onClick("open-propose", propose);
onClick("propose-instead", propose);
for (const purpose of ["read", "correct", "add"]) onClick(`open-${purpose}`, () => read(purpose));

onSubmit(byId("propose").querySelector("form"), async (form) => {
  choose(await api("POST", `${project}proposals/`, values(form)));
});
onSubmit(byId("flag").querySelector("form"), (form) => {
  amend({ flagged: true, note: values(form).note.trim() });
  closeDialog();
});
onClick("unflag", () => amend({ flagged: false, note: "" }));

byId("search-slot").append(search.node);
byId("open-search").addEventListener("click", () => search.open(draft.passage.mention));
for (const name of ["keys", "guidelines"])
  byId(`open-${name}`).addEventListener("click", () => byId(name).showModal());
for (const dialog of document.querySelectorAll("dialog"))
  dialog.addEventListener("close", () => document.querySelector("dialog[open]") || focusPassage());
listenForKeys();

/** Guidelines come before the first mention, and again whenever they have changed. */
async function showNewGuidelines() {
  const slot = `guidelines:${document.body.dataset.user}:${document.body.dataset.project}`;
  const text = byId("guidelines-text")?.textContent;
  if (!text || localStorage.getItem(slot) === text) return;
  byId("guidelines").showModal();
  await new Promise((resolve) => byId("guidelines").addEventListener("close", resolve, { once: true }));
  localStorage.setItem(slot, text);
}

const unsaved = leftOver();
const next = unsaved && (await deliver(unsaved));
await showNewGuidelines();
await advance(next);
