import { api, project } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit, values } from "../forms.js";
import { attempt } from "../problems.js";

const form = byId("settings");

onSubmit(form, async () => {
  const { name } = await api("PATCH", project, values(form));
  byId("project-name").textContent = name;
  return "The settings are saved.";
});

byId("ask-delete").addEventListener("click", () => byId("confirm-delete").showModal());
for (const button of document.querySelectorAll("[data-set]")) {
  const change = { [button.dataset.set]: button.value === "true" };
  button.addEventListener("click", () =>
    attempt(byId("problem"), () => api("PATCH", project, change).then(() => location.reload())),
  );
}
onSubmit(byId("delete"), async () => {
  await api("DELETE", project);
  location.assign(byId("delete").dataset.next);
});
