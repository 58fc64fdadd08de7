// The controls for a label that nobody has given yet: any entities, on any words near the mention.

import { element } from "../dom.js";
import { answerInWords, entityRows } from "../entity.js";
import { codePoints, wordsAt } from "../passage.js";
import { Search } from "../search.js";
import { button, field } from "./card.js";

/** The span of these words that is nearest to the mention, if its passage holds them. */
function spanOf(words, { passage: { before, mention, after }, start, end }) {
  const text = before + mention + after;
  const pattern = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const spans = [...text.matchAll(new RegExp(`(?=(${pattern}))`, "gu"))].map((match) => {
    const from = start - codePoints(before) + codePoints(text.slice(0, match.index));
    return { start: from, end: from + codePoints(match[1]) };
  });
  const distance = (span) => Math.abs(span.start - start) + Math.abs(span.end - end);
  return spans.toSorted((a, b) => distance(a) - distance(b))[0];
}

/** The box for the mention's words, and a function that gives their span, or objects and gives nothing. */
function spanField(mention) {
  const present = mention.label ?? mention;
  const [node, input] = field("Words of the mention", wordsAt(mention, present).replace(/\s+/g, " "));
  const unchanged = input.value;
  input.addEventListener("input", () => input.setCustomValidity(""));
  const span = () => {
    const words = input.value.trim();
    const found = input.value === unchanged ? present : words && spanOf(words, mention);
    input.setCustomValidity(found ? "" : "Type words that stand in the passage.");
    return input.reportValidity() && found;
  };
  return [node, span];
}

/** `decide` is called with a label and its span. */
export function decisionControls(mention, decide) {
  const [wordsField, span] = spanField(mention);
  const send = (label) => {
    const found = span();
    if (found) decide(label, found);
  };

  const gathered = new Map();
  const several = element("input", { type: "checkbox", onchange: () => gather() });
  const use = element("div", { className: "row", role: "status" });
  function gather(entity) {
    if (!entity) gathered.clear();
    else if (!gathered.delete(entity.id)) gathered.set(entity.id, entity);
    const label = { kind: "entity", entities: [...gathered.values()] };
    use.replaceChildren();
    if (gathered.size) use.append(button(`Use ${answerInWords(label)}`, () => send(label), "compact primary"));
  }
  const choose = (entity) => (several.checked ? gather(entity) : send({ kind: "entity", entities: [entity] }));

  return [
    wordsField,
    mention.label && button("Keep the label, on these words", () => send(mention.label), "quiet small"),
    new Search(choose).node,
    element("ul", { className: "plain options" }, ...entityRows(mention.candidates, choose, { keyed: false })),
    element("label", { className: "choice" }, several, "It names several entities: choose each"),
    use,
    element(
      "div",
      { className: "row" },
      button("Not in the knowledge base", () => send({ kind: "nil" })),
      button("Not a mention", () => send({ kind: "not_a_mention" })),
    ),
  ];
}
