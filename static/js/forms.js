// Forms that submit to the REST API and show its objections beside the fields.

import { ApiError } from "./api.js";
import { element } from "./dom.js";
import { signInLink } from "./problems.js";

/** The form's fields as JSON values. */
export function values(form) {
  const fields = Object.fromEntries(new FormData(form));
  for (const input of form.elements) {
    if (input.type === "checkbox") fields[input.name] = input.checked;
    if (input.type === "number")
      fields[input.name] = input.valueAsNumber / ("percent" in input.dataset ? 100 : 1);
  }
  return fields;
}

/** Runs `send` on submit, one at a time. A string that it resolves to is shown as confirmation. */
export function onSubmit(form, send) {
  const button = form.querySelector("button:not([type=button])");
  const outcome = element("p", { className: "notice", role: "status" });
  const failure = element("p", { className: "notice error", role: "alert" });
  (button.closest("form > *") ?? button).before(outcome, failure);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    outcome.replaceChildren();
    failure.replaceChildren();
    for (const note of form.querySelectorAll(".field-error")) note.remove();
    for (const input of form.elements) input.ariaInvalid = null;
    button.disabled = true;
    try {
      outcome.textContent = (await send(form)) ?? "";
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!markFields(form, error.fields))
        failure.append(`${error.message} `, error.signedOut ? signInLink() : "");
    } finally {
      button.disabled = false;
    }
  });
}

/** Returns whether every objection found its field. */
function markFields(form, objections) {
  const placed = Object.entries(objections).map(([name, messages]) => {
    const input = form.querySelector(`.field [name="${CSS.escape(name)}"]`);
    if (!input) return false;
    input
      .closest(".field")
      .append(element("p", { className: "field-error", role: "alert" }, [messages].flat().join(" ")));
    input.closest("details")?.setAttribute("open", "");
    input.ariaInvalid = "true";
    input.focus();
    return true;
  });
  return placed.length > 0 && placed.every(Boolean);
}
