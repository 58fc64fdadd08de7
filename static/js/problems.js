// Telling the user that a call failed, and what happens next.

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
