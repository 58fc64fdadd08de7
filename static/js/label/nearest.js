// Before "not in the knowledge base": the nearest search results that were not among the candidates.

import { byId } from "../dom.js";
import { entityRows } from "../entity.js";
import { attempt } from "../problems.js";
import { findEntities } from "../search.js";

const SHOWN = 5;
let openings = 0;

export async function offerNearest({ assignment, passage }, choose) {
  const opening = ++openings;
  const note = byId("nearest-note");
  byId("nearest-list").replaceChildren();
  note.textContent = "Looking for similar names…";
  byId("nearest").showModal();
  await attempt(note, async () => {
    const listed = new Set(assignment.candidates.map(({ id }) => id));
    const found = (await findEntities(passage.mention)).filter(({ id }) => !listed.has(id)).slice(0, SHOWN);
    if (opening !== openings) return;
    byId("nearest-list").replaceChildren(...entityRows(found, choose));
    note.textContent = found.length
      ? "A search also finds these. Is it one of them?"
      : "A search finds nothing else with a name like this.";
  });
}
