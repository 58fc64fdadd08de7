import { ApiError } from "./api.js";
import { clearProblem, showProblem } from "./problems.js";

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Calls `refresh` again and again, through network failures, until it resolves to true. Hidden tabs rest. */
export async function poll(refresh, milliseconds) {
  let failing = false;
  for (;;) {
    try {
      const finished = await refresh();
      if (failing) clearProblem();
      failing = false;
      if (finished) return;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      showProblem(error, error.temporary ? "This page keeps trying." : "");
      if (!error.temporary) return;
      failing = true;
    }
    do await sleep(milliseconds);
    while (document.hidden);
  }
}
