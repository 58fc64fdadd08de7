// Search as you type over the knowledge base, as an ARIA combobox.

import { api, ApiError, project } from "../api.js";
import { byId, element } from "../dom.js";
import { describeEntity } from "./entity.js";

const TYPING_PAUSE_MS = 80;

export class Search {
  #input = byId("search");
  #list = byId("results");
  #entities = [];
  #active = -1;
  #timer;
  #choose;

  /** `choose` is called with the entity that the expert picks. */
  constructor(choose) {
    this.#choose = choose;
    this.#input.addEventListener("input", () => {
      // The results on screen belong to the old text, so Enter must not take one.
      this.#activate(-1);
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#find(), TYPING_PAUSE_MS);
    });
    this.#input.addEventListener("keydown", (event) => this.#onKey(event));
    this.#input.addEventListener("focus", () => this.#find());
    this.#input.addEventListener("blur", () => this.#show([], ""));
    // Keeps the focus in the box, which would otherwise close the list before the click lands.
    byId("popup").addEventListener("mousedown", (event) => event.preventDefault());
  }

  open() {
    this.#input.focus();
    this.#input.select();
  }

  close() {
    this.#input.value = "";
    this.#input.blur();
  }

  async #find() {
    const typed = this.#input.value;
    if (!typed.trim()) return this.#show([], "");
    let entities = [];
    let note;
    try {
      ({ results: entities } = await api("GET", `${project}entities/?${new URLSearchParams({ q: typed })}`));
      note = entities.length
        ? "↓ and ↑ to move, Enter to answer, Esc to go back."
        : "Nothing found. Try other words, or press Esc and then N for “not in the knowledge base”.";
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      note = error.message;
    }
    if (typed === this.#input.value && document.activeElement === this.#input) this.#show(entities, note);
  }

  #show(entities, note) {
    this.#entities = entities;
    this.#list.replaceChildren(
      ...entities.map((entity, index) =>
        element(
          "li",
          { id: `result-${index}`, role: "option", onclick: () => this.#choose(entity) },
          describeEntity(entity),
        ),
      ),
    );
    this.#activate(-1);
    byId("search-note").textContent = note;
    byId("popup").hidden = !note;
    this.#input.ariaExpanded = String(entities.length > 0);
  }

  #activate(index) {
    this.#active = index;
    [...this.#list.children].forEach((option, at) => (option.ariaSelected = String(at === index)));
    const option = this.#list.children[index];
    option?.scrollIntoView({ block: "nearest" });
    this.#input.setAttribute("aria-activedescendant", option?.id ?? "");
  }

  #onKey(event) {
    if (event.isComposing) return;
    const last = this.#entities.length - 1;
    if (event.key === "Escape") this.close();
    else if (event.key === "ArrowDown") this.#activate(Math.min(this.#active + 1, last));
    else if (event.key === "ArrowUp") this.#activate(Math.max(this.#active - 1, -1));
    else if (event.key !== "Enter") return;
    else if (this.#active < 0) this.#activate(Math.min(0, last));
    else if (!event.repeat) this.#choose(this.#entities[this.#active]);
    event.preventDefault();
  }
}
