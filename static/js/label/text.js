// A whole document's text: its offsets both ways, and steps by word or by letter.

import { codePoints } from "../passage.js";

const MARGIN = 400;

export class Text {
  #units = [0];

  constructor(string) {
    this.string = string;
    for (const letter of string) this.#units.push(this.#units.at(-1) + letter.length);
    this.words = new Intl.Segmenter(undefined, { granularity: "word" }).segment(string);
    this.letters = new Intl.Segmenter(undefined, { granularity: "grapheme" }).segment(string);
  }

  /** `[from, to]` in UTF-16 units, for a span in code points. */
  range({ start, end }) {
    return [this.#units[start], this.#units[end]];
  }

  span([from, to]) {
    const start = codePoints(this.string.slice(0, from));
    return { start, end: start + codePoints(this.string.slice(from, to)) };
  }

  passage({ start, end }) {
    const last = this.#units.length - 1;
    const part = (from, to) =>
      this.string.slice(this.#units[Math.max(0, from)], this.#units[Math.min(last, to)]);
    return { before: part(start - MARGIN, start), mention: part(start, end), after: part(end, end + MARGIN) };
  }

  /** The range of the first word, or letter, that lies after `at` (`direction` 1) or before it (-1). */
  step(at, direction, byLetter) {
    const segments = byLetter ? this.letters : this.words;
    for (let found; (found = segments.containing(direction > 0 ? at : at - 1));) {
      const range = [found.index, found.index + found.segment.length];
      if (byLetter ? found.segment.trim() : found.isWordLike) return range;
      at = range[direction > 0 ? 1 : 0];
    }
    return null;
  }

  /** The range of the next occurrence after `at`, whatever its case, going round to the start. */
  find(wanted, at) {
    const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
    pattern.lastIndex = at;
    const match = pattern.exec(this.string) ?? pattern.exec(this.string);
    return match && [match.index, match.index + match[0].length];
  }
}
