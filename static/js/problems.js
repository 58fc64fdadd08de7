// Telling the user that a call failed, and what happens next.

import { ApiError } from "./api.js";
import { byId, element } from "./dom.js";

export function signInLink() {
  const href = `${document.body.dataset.login}?${new URLSearchParams({ next: location.pathname })}`;
  return element("a", { href }, "Sign in again");
}

/** Shows a failed call at the top of the page, followed by `advice`. */
export function showProblem(error, advice = "") {
  const notice = byId("problem");
  const parts = [`${error.message} ${advice} `, ...(error.signedOut ? [signInLink()] : [])];
  if (notice.firstChild?.data !== parts[0]) notice.replaceChildren(...parts);
}

export const clearProblem = () => byId("problem").replaceChildren();

/** Runs `action`, and says in `notice` why it failed if a call does. */
export async function attempt(notice, action) {
  if (notice.role === "alert") notice.replaceChildren();
  try {
    await action();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    notice.replaceChildren(`${error.message} `, error.signedOut ? signInLink() : "");
    notice.scrollIntoView({ block: "nearest" });
  }
}
