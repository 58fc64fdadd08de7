import { api } from "../api.js";
import { byId, element } from "../dom.js";
import { moment } from "../format.js";
import { onSubmit, values } from "../forms.js";
import { poll } from "../polling.js";
import { cell, endCell, remover } from "../rows.js";

function tokenRow({ id, name, created_at: made, used_at: used }) {
  const question = "Revoke this token? Scripts that use it stop working.";
  return element(
    "tr",
    {},
    cell(element("bdi", {}, name || "–")),
    cell(moment(made)),
    cell(used ? moment(used) : "Never"),
    endCell(remover("Revoke", `the token ${name}`, `tokens/${id}/`, refresh, question)),
  );
}

async function refresh() {
  const tokens = await api("GET", "tokens/");
  byId("tokens").replaceChildren(...tokens.map(tokenRow));
  byId("tokens").parentElement.hidden = tokens.length === 0;
  return true;
}

onSubmit(byId("make-token"), async (form) => {
  const { token } = await api("POST", "tokens/", values(form));
  form.reset();
  Object.assign(byId("token"), { textContent: token, hidden: false });
  await refresh();
  return "Copy your token now. It is not shown again.";
});

if (byId("address"))
  onSubmit(byId("address"), async (form) => {
    const { email } = await api("POST", "account/", values(form));
    byId("password").value = "";
    return email ? "The address is saved." : "The address is removed.";
  });

await poll(refresh, 2000);
