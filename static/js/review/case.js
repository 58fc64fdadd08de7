// A mention with all that was said of it, and the means to decide its label.

import { api, project } from "../api.js";
import { element } from "../dom.js";
import { answerInWords, describeEntity, entityRows } from "../entity.js";
import { moment } from "../format.js";
import { passageNodes, wordsAt } from "../passage.js";
import { attempt } from "../problems.js";
import { Search } from "../search.js";

const MARGIN = 200;
const CAUSES = { disagreement: "Disagreement", flag: "Flagged", suspect: "Suspect label" };
const STAGES = { first: "", second: ", second opinion", decision: ", decision" };
const ORIGINS = { added: "Marked by an expert.", imported: "Labelled in the uploaded file." };

export const button = (words, onclick, className = "compact") =>
  element("button", { type: "button", className, onclick }, words);
export const badge = (words, tone = "") => element("span", { className: `badge ${tone}` }, words);

/** `decided` is called with the mention once its label is set. `provenance` says why it was asked. */
export function caseCard(mention, decided, { provenance = false } = {}) {
  const problem = element("p", { className: "notice error", role: "alert" });
  const decide = ({ kind, entities = [] }, { start, end } = mention.label ?? mention) =>
    attempt(problem, async () => {
      const body = { kind, entities: entities.map(({ id }) => id), start, end };
      await decided(await api("PUT", `${project}labels/${mention.id}/decision/`, body));
    });
  const open = mention.reviews.length > 0;
  const { label, events } = mention;
  const imported = mention.origin === "imported" && !events.length && label;

  return element(
    "article",
    { className: "card case" },
    element(
      "div",
      { className: "stack" },
      element(
        "p",
        { className: "row small" },
        ...mention.reviews.map(({ cause }) => badge(CAUSES[cause], "running")),
        provenance && mention.audit && badge("Audit"),
        element("span", {}, "Document ", element("bdi", {}, mention.document)),
      ),
      element("p", { className: "passage", dir: "auto" }, ...passageNodes(mention.passage, MARGIN)),
      ...mention.reviews.map(({ reason }) => reason && element("p", { className: "notice warning" }, reason)),
      provenance &&
        element(
          "p",
          { className: "small" },
          ORIGINS[mention.origin] ?? `Why it was asked: ${mention.reason}`,
        ),
    ),
    element(
      "div",
      { className: "stack" },
      provenance &&
        element(
          "p",
          {},
          "Label: ",
          element("strong", { dir: "auto" }, label ? answerInWords(label) : "none yet"),
        ),
      element(
        "ol",
        { className: "plain events" },
        imported && eventRow(mention, { ...label, latest: true }, decide),
        ...events.map((event) => eventRow(mention, event, open && decide)),
      ),
      otherLabels(mention, decide, open ? "Choose another label" : "Change the label"),
      problem,
    ),
  );
}

function eventRow(mention, event, decide) {
  const { kind, entities, by, stage, latest, flagged, note, start, end } = event;
  const moved = start !== mention.start || end !== mention.end;
  const usable = decide && latest && kind !== "skip" && kind !== "undo";
  return element(
    "li",
    { className: latest ? "" : "superseded" },
    element(
      "div",
      { className: "stack tight" },
      element(
        "small",
        {},
        ...(by
          ? [element("bdi", {}, by), `${STAGES[stage]} · ${moment(event.created_at)}`]
          : ["In the uploaded file"]),
      ),
      ...(entities.length
        ? entities.map((entity) => describeEntity(entity))
        : [element("strong", {}, answerInWords(event))]),
      moved && element("small", {}, "Span corrected to “", element("bdi", {}, wordsAt(mention, event)), "”"),
      (flagged || note) &&
        element("p", { className: "row" }, flagged && badge("flagged", "running"), element("bdi", {}, note)),
    ),
    usable && button("Use this", () => decide(event, event)),
  );
}

function otherLabels(mention, decide, title) {
  const choose = (entity) => decide({ kind: "entity", entities: [entity] });
  return element(
    "details",
    {},
    element("summary", {}, title),
    element(
      "div",
      { className: "stack" },
      new Search(choose).node,
      element(
        "ul",
        { className: "plain options" },
        ...entityRows(mention.candidates, choose, { keyed: false }),
      ),
      element(
        "div",
        { className: "row" },
        button("Not in the knowledge base", () => decide({ kind: "nil" })),
        button("Not a mention", () => decide({ kind: "not_a_mention" })),
      ),
    ),
  );
}
