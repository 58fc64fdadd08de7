import { api } from "../api.js";
import { byId } from "../dom.js";
import { attempt } from "../problems.js";

for (const button of document.querySelectorAll("[data-account]"))
  button.addEventListener("click", () =>
    attempt(byId("problem"), async () => {
      const { link } = await api("POST", `accounts/${button.dataset.account}/reset-link/`);
      byId("owner").textContent = button.dataset.username;
      byId("link").textContent = link;
      byId("new-link").hidden = false;
      byId("new-link").scrollIntoView({ block: "nearest" });
      getSelection().selectAllChildren(byId("link"));
    }),
  );
