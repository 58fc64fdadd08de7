// A mention with all that was said of it, and the means to decide its label.

import { api, project } from "../api.js";
import { element } from "../dom.js";
import { answerInWords, describeEntity } from "../entity.js";
import { moment } from "../format.js";
import { wordsAt } from "../passage.js";
import { badge, button, card, folded, quotation } from "./card.js";
import { decisionControls } from "./decision.js";

const MARGIN = 200;
const CAUSES = { disagreement: "Disagreement", flag: "Flagged", suspect: "Suspect label" };
const STAGES = { first: "", second: ", second opinion", decision: ", decision" };
const ORIGINS = { added: "Marked by an expert.", imported: "Labelled in the uploaded file." };

/** `decided` is called with the mention once its label is set. `provenance` says why it was asked. */
export function caseCard(mention, decided, { provenance = false } = {}) {
  const { label, events, reviews } = mention;
  const open = reviews.length > 0;
  const imported = mention.origin === "imported" && !events.length && label;
  const facts = [
    element(
      "p",
      { className: "row small" },
      ...reviews.map(({ cause }) => badge(CAUSES[cause], "running")),
      provenance && mention.audit && badge("Audit"),
      element("span", {}, "Document ", element("bdi", {}, mention.document)),
    ),
    quotation(mention.passage, MARGIN),
    ...reviews.map(({ reason }) => reason && element("p", { className: "notice warning" }, reason)),
    provenance &&
      element("p", { className: "small" }, ORIGINS[mention.origin] ?? `Why it was asked: ${mention.reason}`),
  ];
  return card(facts, (attempt) => {
    const decide = ({ kind, entities = [] }, { start, end }) =>
      attempt(async () => {
        const body = { kind, entities: entities.map(({ id }) => id), start, end };
        await decided(await api("PUT", `${project}labels/${mention.id}/decision/`, body));
      });
    const words = label ? answerInWords(label) : "none yet";
    return [
      provenance && element("p", {}, "Label: ", element("strong", { dir: "auto" }, words)),
      element(
        "ol",
        { className: "plain events" },
        imported && eventRow(mention, { ...label, latest: true }, decide),
        ...events.map((event) => eventRow(mention, event, open && decide)),
      ),
      folded(open ? "Choose another label" : "Change the label", ...decisionControls(mention, decide)),
    ];
  });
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
