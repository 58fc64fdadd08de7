// The attention matrix before and after completion, as two tables whose cells are shaded.

import { element } from "../dom.js";
import { described } from "./quoting.js";

// Completion gives no cell less than this.
const FLOOR = 0.1;
const GUESSED = 0.5;

function shaded(value, strength, guessed) {
  const text = `${value.toPrecision(2)}${guessed ? ", guessed" : ""}`;
  const className = `${value < 0 ? "against" : "for"} ${guessed ? "guessed" : ""}`;
  const node = element("td", { className, title: text }, element("span", { className: "unseen" }, text));
  node.style.setProperty("--size", strength);
  return node;
}

function table(heatmap, title, legend, cellAt) {
  const columns = heatmap.description_words.map(described);
  const heads = columns.map((word) => element("th", { scope: "col", title: word }, element("bdi", {}, word)));
  const rows = heatmap.context_words.map((word, row) =>
    element(
      "tr",
      {},
      element(
        "th",
        { scope: "row", title: word, className: row < heatmap.own_rows ? "own" : "" },
        element("bdi", {}, word),
      ),
      ...columns.map((_, column) => cellAt(row, column)),
    ),
  );
  return element(
    "table",
    { className: "heatmap" },
    element("caption", {}, title, element("small", {}, ` ${legend}`)),
    element("thead", {}, element("tr", {}, element("td"), ...heads)),
    element("tbody", {}, ...rows),
  );
}

export function heatmaps(heatmap) {
  const { before, after } = heatmap;
  const largest = Math.max(...before.flat().map(Math.abs)) || 1;
  return [
    table(heatmap, "Before", "green counts for, orange against", (row, column) =>
      shaded(before[row][column], Math.sqrt(Math.abs(before[row][column]) / largest)),
    ),
    table(heatmap, "After", "the stronger the colour, the surer the tie", (row, column) => {
      const value = after[row][column];
      return shaded(value, (value - FLOOR) / (1 - FLOOR), before[row][column] === 0 && value >= GUESSED);
    }),
  ];
}
