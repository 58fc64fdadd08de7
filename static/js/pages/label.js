// The labelling loop: show a mention, take one answer, save it, ask for the next.

import { api, ApiError, project } from "../api.js";
import { byId } from "../dom.js";
import { listenForKeys } from "../label/keys.js";
import { deliver, leftOver } from "../label/outbox.js";
import { showTurn } from "../label/screen.js";
import { Search } from "../label/search.js";
import { poll, sleep } from "../polling.js";
import { clearProblem, showProblem } from "../problems.js";

// Nobody reads a mention this fast, so a key that comes sooner was meant for the one before.
const READING_MS = 350;
const POLL_MS = 1500;

const search = new Search(chooseEntity);
let assignment = null;
// Counts the expert's actions, so that a poll which began before an undo cannot draw over it.
let actions = 0;

const isBusy = () => byId("labelling").ariaBusy === "true";
const setBusy = (busy) => (byId("labelling").ariaBusy = String(busy));

async function present(turn) {
  assignment = turn.state === "ready" ? turn.assignment : null;
  search.close();
  showTurn(turn, chooseEntity);
  if (assignment) {
    setBusy(true);
    await sleep(READING_MS);
  }
  setBusy(false);
}

function advance() {
  const began = actions;
  return poll(async () => {
    if (began !== actions) return true;
    const turn = await api("POST", `${project}next/`);
    if (began === actions) await present(turn);
    return turn.state === "ready";
  }, POLL_MS);
}

async function answer(body, words, button) {
  if (isBusy() || !assignment) return;
  setBusy(true);
  actions += 1;
  button?.classList.add("chosen");
  search.close();
  await deliver({ assignment: assignment.id, body, summary: `${assignment.passage.mention} → ${words}` });
  await advance();
}

function chooseEntity(entity, button) {
  return answer({ kind: "entity", entity: entity.id }, entity.name, button);
}

async function undo() {
  if (isBusy()) return;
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

for (const button of document.querySelectorAll("button[data-kind]")) {
  button.addEventListener("click", () => answer({ kind: button.dataset.kind }, button.dataset.words, button));
}
byId("undo").addEventListener("click", undo);
byId("open-search").addEventListener("click", () => search.open());
byId("open-keys").addEventListener("click", () => byId("keys").showModal());
listenForKeys();

const unsaved = leftOver();
if (unsaved) await deliver(unsaved);
await advance();
