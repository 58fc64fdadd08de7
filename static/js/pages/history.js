import { api, project } from "../api.js";
import { byId, element } from "../dom.js";
import { count } from "../format.js";
import { values } from "../forms.js";
import { poll } from "../polling.js";
import { attempt } from "../problems.js";
import { caseCard } from "../review/case.js";

const form = byId("filters");

function card(mention) {
  const node = caseCard(mention, (changed) => node.replaceWith(card(changed)), { provenance: true });
  return node;
}

async function show(page) {
  const filters = Object.entries(values(form)).filter(([, value]) => value);
  const found = await api("GET", `${project}labels/?${new URLSearchParams([...filters, ["page", page]])}`);
  if (page === 1) byId("labels").replaceChildren();
  byId("labels").append(...found.results.map(card));
  byId("total").textContent = count(found.count, "mention");
  byId("no-labels").hidden = found.count > 0 || filters.length > 0;
  Object.assign(byId("older"), {
    hidden: !found.more,
    onclick: () => attempt(byId("problem"), () => show(page + 1)),
  });
}

form.addEventListener("change", () => attempt(byId("problem"), () => show(1)));
form.addEventListener("submit", (event) => event.preventDefault());

await poll(async () => {
  const experts = await api("GET", `${project}effort/`);
  await show(1);
  byId("expert").append(...experts.map(({ username }) => element("option", { value: username }, username)));
  return true;
}, 2000);
