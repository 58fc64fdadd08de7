import { api, project } from "../api.js";
import { byId } from "../dom.js";

/** Brings the number on the Review tab up to date. */
export async function showWaiting() {
  const { reviews, proposals, removed } = await api("GET", `${project}status/`);
  byId("to-review").textContent = reviews + proposals + removed || "";
}
