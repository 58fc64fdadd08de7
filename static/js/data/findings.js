// What a preview found in a file.

import { element } from "../dom.js";
import { describeEntity } from "../entity.js";
import { count, number } from "../format.js";
import { detected } from "./detection.js";

const MOST_FAULTS = 1000;
const FIELD_NAMES = { id: "the id", name: "the name", text: "the text" };

export function faultList(faults) {
  const where = ({ file, place }) => [file, typeof place === "number" ? `line ${number(place)}` : place].filter(Boolean).join(", ");
  const rows = faults.map((fault) =>
    element("tr", {}, element("th", { scope: "row", dir: "auto" }, where(fault)), element("td", { dir: "auto" }, fault.cause)),
  );
  return element(
    "div",
    { className: "scroller faults", tabIndex: 0, role: "group", ariaLabel: "Faults" },
    element("table", {}, element("tbody", {}, ...rows)),
  );
}

function refusal({ error, table, faults }) {
  const missing = table?.missing.map((field) => FIELD_NAMES[field]).join(" and ");
  return [
    element("p", { className: "notice error", role: "alert" }, missing ? `Say which column holds ${missing}.` : error),
    faults.length > 1 && faultList(faults),
  ];
}

function sample({ text, ...entity }) {
  if (text === undefined) return describeEntity({ ...entity, alias: entity.aliases.slice(0, 3).join("”, “") });
  return element("span", { className: "opening" }, element("strong", { dir: "auto" }, entity.id), element("span", { className: "muted", dir: "auto" }, text));
}

function summary({ entities, documents, mentions, labels, first, notes, withheld_labels: withheld, faults, detection }) {
  const counts = entities
    ? [count(entities, "entity", "entities")]
    : [count(documents, "document"), ...(mentions ? [count(mentions, "marked mention"), count(labels, "label")] : [])];
  const faulty = faults.length < MOST_FAULTS ? count(faults.length, "fault") : `${count(MOST_FAULTS, "fault")} or more`;
  return [
    element(
      "div",
      { className: "columns" },
      element(
        "div",
        { className: "stack tight" },
        element("p", { className: "total" }, counts.join(", ")),
        element("ul", { className: "plain stack tight muted", ariaLabel: "Notes" }, ...notes.map((note) => element("li", {}, note))),
        withheld > 0 &&
          element("p", { className: "notice warning" }, `This file lacks the entities of ${count(withheld, "label")}. If that is a surprise, check the column of ids.`),
      ),
      element("ul", { className: "plain first", ariaLabel: "The first few" }, ...first.map((record) => element("li", {}, sample(record)))),
    ),
    faults.length > 0 &&
      element("p", { className: "notice warning" }, `The file has ${faulty}. Correct it and choose it again, or import the rest.`),
    faults.length > 0 && faultList(faults),
    detection && detected(detection),
  ];
}

export const findings = (result) => (result.error ? refusal(result) : summary(result)).filter(Boolean);
