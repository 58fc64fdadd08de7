import { api, ApiError, project } from "../api.js";
import { byId, element } from "../dom.js";
import { onSubmit, values } from "../forms.js";
import { poll } from "../polling.js";
import { clearProblem, showProblem } from "../problems.js";

const ROLES = { admin: "Admin", expert: "Expert" };
const form = byId("add-member");

async function refresh() {
  const members = await api("GET", `${project}members/`);
  const nobody = element(
    "tr",
    {},
    element("td", { colSpan: 3, className: "muted" }, "Nobody yet. Add your first expert."),
  );
  byId("members").replaceChildren(...(members.length ? members.map(memberRow) : [nobody]));
  return true;
}

function memberRow(member) {
  const action =
    String(member.id) === document.body.dataset.user
      ? element("span", { className: "muted" }, "You")
      : element(
          "button",
          { className: "quiet", ariaLabel: `Remove ${member.username}`, onclick: () => remove(member) },
          "Remove",
        );
  return element(
    "tr",
    {},
    element("td", {}, element("bdi", {}, member.username)),
    element("td", {}, ROLES[member.role]),
    element("td", { className: "end" }, action),
  );
}

async function remove({ id, username }) {
  if (!confirm(`Remove ${username} from this project? Their answers are kept.`)) return;
  try {
    await api("DELETE", `${project}members/${id}/`);
    clearProblem();
    await refresh();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    showProblem(error);
  }
}

onSubmit(form, async () => {
  const { username, role, password } = values(form);
  await api("POST", `${project}members/`, { username, role, password: password || undefined });
  form.reset();
  await refresh();
  return `${username} can now sign in at ${location.origin}${password ? " with the password that you chose" : ""}.`;
});

await poll(refresh, 2000);
