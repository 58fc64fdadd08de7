import { api, project } from "../api.js";
import { byId, element } from "../dom.js";
import { duration, moment, number } from "../format.js";
import { onSubmit, values } from "../forms.js";
import { poll } from "../polling.js";
import { attempt } from "../problems.js";
import { cell, endCell, remover } from "../rows.js";

const ROLES = { expert: "Expert", admin: "Admin" };

async function refresh() {
  const [members, efforts, invitations] = await Promise.all(
    ["members", "effort", "invitations"].map((name) => api("GET", `${project}${name}/`)),
  );
  const work = new Map(efforts.map((effort) => [effort.username, effort]));
  const others = efforts.filter(({ username }) => !members.some((member) => member.username === username));
  const rows = [...members, ...others].map((person) => personRow(person, work.get(person.username)));
  const nobody = element(
    "tr",
    {},
    element("td", { colSpan: 8, className: "muted" }, "Nobody yet. Invite your first expert."),
  );
  byId("members").replaceChildren(...(rows.length ? rows : [nobody]));
  byId("invitations").replaceChildren(...invitations.map(invitationRow));
  byId("unused").hidden = invitations.length === 0;
  return true;
}

function personRow(person, effort) {
  const [role, budget, action] = person.role
    ? controls(person)
    : [element("span", { className: "muted" }, "Not a member")];
  return element(
    "tr",
    {},
    cell(element("bdi", {}, person.username)),
    cell(role),
    cell(budget),
    endCell(number(effort?.answers ?? 0)),
    endCell(number(effort?.skips ?? 0)),
    endCell(effort ? duration(effort.seconds) : "–"),
    endCell(effort ? duration(effort.median_seconds) : "–"),
    endCell(action),
  );
}

function controls({ id, username, role, budget }) {
  const path = `${project}members/${id}/`;
  const save = (changes) =>
    attempt(byId("problem"), async () => {
      byId("changed").textContent = "";
      await api("PATCH", path, changes);
      byId("changed").textContent = `Saved for ${username}`;
    });
  const isMe = String(id) === document.body.dataset.user;
  const roles = Object.entries(ROLES).map(([value, title]) =>
    element("option", { value, selected: value === role }, title),
  );
  const question = `Remove ${username} from this project? Their answers are kept.`;
  return [
    isMe
      ? ROLES[role]
      : element(
          "select",
          { ariaLabel: `Role of ${username}`, onchange: ({ target }) => save({ role: target.value }) },
          ...roles,
        ),
    element("input", {
      type: "number",
      min: 0,
      value: budget ?? "",
      placeholder: "No limit",
      ariaLabel: `Budget of ${username}`,
      onchange: ({ target }) =>
        target.reportValidity() && save({ budget: target.value ? target.valueAsNumber : null }),
    }),
    isMe
      ? element("span", { className: "muted" }, "You")
      : remover("Remove", username, path, refresh, question),
  ];
}

function invitationRow({ id, name, role, budget, expires_at: expiry }) {
  const when = new Date(expiry) < Date.now() ? "Expired" : moment(expiry);
  return element(
    "tr",
    {},
    cell(element("bdi", {}, name || "Anyone")),
    cell(ROLES[role]),
    cell(budget === null ? "No limit" : number(budget)),
    cell(when),
    endCell(remover("Revoke", `the invitation ${name}`, `${project}invitations/${id}/`, refresh)),
  );
}

onSubmit(byId("invite"), async (form) => {
  const { link } = await api("POST", `${project}invitations/`, values(form));
  form.reset();
  byId("link").textContent = link;
  byId("new-link").hidden = false;
  getSelection().selectAllChildren(byId("link"));
  await refresh();
});

onSubmit(byId("add-member"), async (form) => {
  const { username, role, password } = values(form);
  await api("POST", `${project}members/`, { username, role, password: password || undefined });
  form.reset();
  await refresh();
  return `${username} can now sign in at ${location.origin}${password ? " with the password that you chose" : ""}.`;
});

await poll(refresh, 2000);
