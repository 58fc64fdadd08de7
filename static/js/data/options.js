// How a file is to be read. Only what the user has changed is sent, and only what bears on the file is shown.

import { element } from "../dom.js";

const languageNames = new Intl.DisplayNames(["en"], { type: "language" });
// What a change of one option makes meaningless.
const OUTDATES = { format: ["sheet", "header", "columns", "language"], sheet: ["header", "columns"], header: ["columns"] };

function languageName(code) {
  try {
    return languageNames.of(code);
  } catch {
    return code; // A file may tag its names with anything.
  }
}

export class Options {
  #form;
  #changed;
  #chosen = {};

  /** `changed` is called whenever the file should be read again. */
  constructor(form, changed) {
    [this.#form, this.#changed] = [form, changed];
    form.addEventListener("change", ({ target }) => {
      if (target.name) this.#choose(target);
      else if (target.dataset.key) this.#chooseKeys();
    });
    this.reset();
  }

  values = () => ({ ...this.#chosen });

  reset() {
    this.#form.reset();
    this.#chosen = {};
    this.show({ faults: [] });
  }

  #choose({ name, type, checked, value, valueAsNumber }) {
    for (const other of OUTDATES[name] ?? []) delete this.#chosen[other];
    const line = Number.isInteger(valueAsNumber) ? Math.max(0, valueAsNumber) : null;
    this.#chosen[name] = type === "checkbox" ? checked : type === "number" ? line : value;
    this.#changed();
  }

  #chooseKeys() {
    const filled = [...this.#form.querySelectorAll("[data-key]")].filter(({ value }) => value);
    this.#chosen.columns = Object.fromEntries(filled.map(({ dataset, value }) => [dataset.key, value]));
    this.#changed();
  }

  /** A control that has been used stays, so that a choice which spoils the reading can be taken back. */
  #offer(name, relevant) {
    const control = this.#form.elements[name];
    if (control) control.closest("label").hidden = !relevant && !(name in this.#chosen);
    return relevant && control;
  }

  show({ table, format = "", languages = [], labels, faults, error }) {
    const { sheet, header, language } = this.#form.elements;
    const complains = (flag) => faults.some(({ cause }) => cause.includes(flag));
    if (this.#offer("sheet", table?.sheets.length > 1))
      sheet.replaceChildren(...table.sheets.map((name) => new Option(name, name, false, name === table.sheet)));
    if (this.#offer("header", table)) header.value = table.header;
    if (this.#offer("language", languages.length > 1)) {
      language.replaceChildren(new Option("Automatic", ""), ...languages.map((code) => new Option(languageName(code), code)));
      language.value = this.#chosen.language ?? "";
    }
    this.#offer("individuals", format.includes("OWL") || complains("--individuals"));
    for (const name of ["unknown_ids", "match_ids"]) this.#offer(name, labels > 0 || complains("-ids"));
    const hasKeys = /^JSON|Label Studio/.test(format) || (error && (/\.jsonl?\b/.test(error) || complains("--column")));
    this.#form.querySelector(".keys").hidden = Boolean(table) || !(hasKeys || this.#chosen.columns);
    this.#drawTable(table);
  }

  #drawTable(table) {
    const mapping = this.#form.querySelector(".mapping");
    const focused = [...mapping.querySelectorAll("select")].indexOf(document.activeElement);
    const scrolled = mapping.querySelector(".sheet")?.scrollLeft ?? 0;
    if (!table) return mapping.replaceChildren();
    const selects = table.headings.map((heading, index) => {
      const select = this.#form.querySelector("template").content.firstElementChild.cloneNode(true);
      const fields = Object.keys(table.columns).filter((field) => table.columns[field].includes(index + 1));
      select.value = fields.join(" ");
      select.ariaLabel = `What “${heading}” holds`;
      select.onchange = () => this.#map(table, selects, select);
      return select;
    });
    const row = (tag, cells) => element("tr", {}, ...cells.map((cell, at) => element(tag, { dir: "auto", className: selects[at].value && "used" }, cell)));
    const sheet = element(
      "div",
      { className: "sheet", tabIndex: 0, role: "group", ariaLabel: "The first rows" },
      element(
        "table",
        {},
        element("thead", {}, row("td", selects), row("th", table.headings)),
        element("tbody", {}, ...table.rows.map((cells) => row("td", table.headings.map((_, at) => cells[at])))),
      ),
    );
    mapping.replaceChildren(element("p", { className: "muted" }, "Check what each column holds."), sheet);
    sheet.scrollLeft = scrolled;
    selects[focused]?.focus({ preventScroll: true });
  }

  /** A field that takes one column leaves the column that had it. */
  #map(table, selects, chosen) {
    const fieldsOf = ({ value }) => value.split(" ").filter(Boolean);
    if (!("several" in chosen.selectedOptions[0].dataset))
      for (const other of selects)
        if (other !== chosen) other.value = fieldsOf(other).filter((field) => !fieldsOf(chosen).includes(field)).join(" ");
    const columnsOf = (field) => selects.flatMap((select, index) => (fieldsOf(select).includes(field) ? [index + 1] : []));
    const columns = Object.fromEntries(Object.keys(table.columns).map((field) => [field, columnsOf(field)]));
    Object.assign(this.#chosen, { columns, header: table.header });
    this.#changed();
  }
}
