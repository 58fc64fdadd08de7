import { api } from "../api.js";
import { byId } from "../dom.js";
import { onSubmit } from "../forms.js";

onSubmit(byId("make-token"), async () => {
  const { token } = await api("POST", "tokens/");
  Object.assign(byId("token"), { textContent: token, hidden: false });
  return "Copy your token now. It is not shown again.";
});
