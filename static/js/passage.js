// A mention in its text. The server counts code points, and JavaScript counts UTF-16 units.

import { element } from "./dom.js";

export const codePoints = (text) => [...text].length;

/** The passage's nodes. `margin` keeps only about that many characters on each side. */
export function passageNodes({ before, mention, after }, margin = Infinity) {
  const [left, right] = [[...before], [...after]];
  return [
    left.length > margin
      ? `…${left
          .slice(-margin)
          .join("")
          .replace(/^\S{0,20}\s/, "")}`
      : before,
    element("mark", {}, mention),
    right.length > margin
      ? `${right
          .slice(0, margin)
          .join("")
          .replace(/\s\S{0,20}$/, "")}…`
      : after,
  ];
}

/** The words of a span near the mention that starts at `start`, or its offsets if the passage ends too soon. */
export function wordsAt({ passage: { before, mention, after }, start }, span) {
  const letters = [...before, ...mention, ...after];
  const [from, to] = [span.start, span.end].map((offset) => offset - start + codePoints(before));
  return from >= 0 && to <= letters.length ? letters.slice(from, to).join("") : `${span.start}–${span.end}`;
}
