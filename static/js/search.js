// Search as you type over the knowledge base, as an ARIA combobox.

import { api, ApiError, project } from "./api.js";
import { element } from "./dom.js";
import { describeEntity } from "./entity.js";

const TYPING_PAUSE_MS = 60;
// Keeps the address within what servers accept. Only the first dozen words count anyway.
const LETTERS_SENT = 300;
let boxes = 0;

export async function findEntities(text) {
  const q = [...text].slice(0, LETTERS_SENT).join("");
  return (await api("GET", `${project}entities/?${new URLSearchParams({ q })}`)).results;
}

export class Search {
  #list = element("ul", {
    id: `results-${++boxes}`,
    className: "plain results",
    role: "listbox",
    ariaLabel: "Search results",
    tabIndex: -1,
  });
  #note = element("p", { className: "small", role: "status" });
  #popup = element("div", { className: "popup", hidden: true }, this.#list, this.#note);
  #input = element("input", {
    role: "combobox",
    ariaLabel: "Search the knowledge base",
    ariaExpanded: "false",
    ariaAutoComplete: "list",
    dir: "auto",
    autocomplete: "off",
    spellcheck: false,
  });
  node = element("div", { className: "search" }, this.#input, this.#popup);
  #entities = [];
  #active = -1;
  // Whether the results on screen belong to older text, and whether the expert has already moved on to the first new one.
  #stale = false;
  #wantsFirst = false;
  #timer;
  #choose;

  /** `choose` is called with the entity that the user picks. */
  constructor(choose, placeholder = "Search the knowledge base") {
    this.#choose = choose;
    this.#input.placeholder = placeholder;
    this.#input.setAttribute("aria-controls", this.#list.id);
    this.#input.addEventListener("input", () => this.#findSoon(TYPING_PAUSE_MS));
    this.#input.addEventListener("focus", () => this.#findSoon(0));
    this.#input.addEventListener("keydown", (event) => this.#onKey(event));
    this.#input.addEventListener("blur", () => this.#show([], ""));
    // Keeps the focus in the box, which would otherwise close the list before the click lands.
    this.#popup.addEventListener("mousedown", (event) => event.preventDefault());
  }

  /** Begins with `text`, which typing replaces. */
  open(text) {
    this.#input.value = text.replace(/\s+/g, " ");
    this.#input.focus();
    this.#input.select();
  }

  close() {
    this.#input.value = "";
    this.#input.blur();
  }

  #findSoon(milliseconds) {
    [this.#stale, this.#wantsFirst] = [true, false];
    this.#activate(-1);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#find(), milliseconds);
  }

  async #find() {
    const typed = this.#input.value;
    if (!typed.trim()) return this.#show([], "");
    let entities = [];
    let note;
    try {
      entities = await findEntities(typed);
      note = entities.length
        ? "↓ ↑ to move, Enter to choose, Esc to go back. Add words of a description to narrow it."
        : "Nothing found. Try other words, or press Esc to go back.";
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
          { id: `${this.#list.id}-${index}`, role: "option", onclick: () => this.#choose(entity) },
          describeEntity(entity, entities),
        ),
      ),
    );
    this.#activate(this.#wantsFirst && entities.length ? 0 : -1);
    [this.#stale, this.#wantsFirst] = [false, false];
    this.#note.textContent = note;
    this.#popup.hidden = !note;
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
    else if (this.#stale && ["ArrowDown", "Enter"].includes(event.key)) this.#wantsFirst = true;
    else if (event.key === "ArrowDown") this.#activate(Math.min(this.#active + 1, last));
    else if (event.key === "ArrowUp") this.#activate(Math.max(this.#active - 1, -1));
    else if (event.key !== "Enter") return;
    else if (this.#active < 0) this.#activate(Math.min(0, last));
    else if (!event.repeat) this.#choose(this.#entities[this.#active]);
    event.preventDefault();
  }
}
