import { api, project } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit, values } from "../forms.js";

const form = byId("settings");

onSubmit(form, async () => {
  const { name } = await api("PATCH", project, values(form));
  byId("project-name").textContent = name;
  return "The settings are saved.";
});

byId("ask-delete").addEventListener("click", () => byId("confirm-delete").showModal());
byId("keep").addEventListener("click", () => byId("confirm-delete").close());
onSubmit(byId("delete"), async () => {
  await api("DELETE", project);
  location.assign(byId("delete").dataset.next);
});
