// The answer on its way to the server. It outlives a reload or a new sign-in, and is sent until the server replies.

import { api, ApiError } from "../api.js";
import { byId } from "../dom.js";
import { sleep } from "../polling.js";
import { clearProblem, showProblem } from "../problems.js";

const RETRY_MS = 2000;
const STATES = { saving: "Saving…", saved: "Saved", unsaved: "Not saved yet", failed: "Not saved" };
const slot = `answer:${document.body.dataset.user}:${document.body.dataset.project}`;

function showState(state, summary) {
  Object.assign(byId("save-state"), { className: `badge ${state}`, textContent: STATES[state] });
  byId("last-answer").textContent = summary;
  if (state !== "saving") byId("retry").hidden = state !== "unsaved";
}

const warnBeforeLeaving = (event) => event.preventDefault();

/** The answer that an earlier visit in this tab could not save, or null. */
export const leftOver = () => JSON.parse(sessionStorage.getItem(slot));

/** Resolves to what comes next, or to nothing if the answer is refused. Sending it twice is harmless. */
export async function deliver(answer) {
  sessionStorage.setItem(slot, JSON.stringify(answer));
  showState("saving", answer.summary);
  let next;
  for (;;) {
    try {
      ({ next } = await api("PUT", `assignments/${answer.assignment}/answer/?next=true`, answer.body));
      showState("saved", answer.summary);
      clearProblem();
      break;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!error.temporary && !error.signedOut) {
        showState("failed", answer.summary);
        showProblem(error, "Your last answer was not saved.");
        break;
      }
      showState("unsaved", answer.summary);
      if (error.signedOut) {
        showProblem(error, "Your answer is kept in this tab, and is saved when you come back.");
        removeEventListener("beforeunload", warnBeforeLeaving);
      } else {
        showProblem(error, "Keep this tab open: your answer is saved as soon as the server is back.");
        addEventListener("beforeunload", warnBeforeLeaving);
      }
      await Promise.race([sleep(RETRY_MS), new Promise((resolve) => (byId("retry").onclick = resolve))]);
    }
  }
  removeEventListener("beforeunload", warnBeforeLeaving);
  sessionStorage.removeItem(slot);
  return next;
}
