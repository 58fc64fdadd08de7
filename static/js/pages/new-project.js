import { api } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit, values } from "../forms.js";

const form = byId("new-project");

onSubmit(form, async () => {
  const { id } = await api("POST", "projects/", values(form));
  location.assign(new URL(`../${id}/data/`, location.href));
});
