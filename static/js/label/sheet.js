// A text of any length in a scrolling box. Laying out megabytes takes a browser many seconds, so the box
// holds only the part around the reader's place. Offsets are UTF-16 units.

const REACH = 15_000;

/** The range of the text that the mouse has selected in `node`, without white space at its ends. */
export function selectionIn(node) {
  const selection = getSelection();
  if (
    selection.isCollapsed ||
    ![selection.anchorNode, selection.focusNode].every((end) => node.contains(end))
  )
    return null;
  const selected = selection.getRangeAt(0);
  const lead = new Range();
  lead.setStart(node, 0);
  lead.setEnd(selected.startContainer, selected.startOffset);
  const words = selected.toString();
  const from = lead.toString().length + words.length - words.trimStart().length;
  return words.trim() ? [from, from + words.trim().length] : null;
}

export class Sheet {
  #box;
  #string;
  #highlights;
  #from;
  #to;

  constructor(box) {
    this.#box = box;
    box.addEventListener("scroll", () => {
      if (box.scrollTop === 0 && this.#from > 0) this.#slide(this.#from, 0);
      else if (box.scrollTop + box.clientHeight >= box.scrollHeight - 1 && this.#to < this.#string.length)
        this.#slide(this.#to - 1, 0.9);
    });
  }

  /** `highlights` maps the names of CSS highlights to their ranges. */
  load(string, highlights) {
    [this.#string, this.#highlights] = [string, highlights];
    this.#slide(0, 0);
  }

  highlight(name, ranges) {
    this.#highlights[name] = ranges;
    const shown = ranges.filter(([from, to]) => to > this.#from && from < this.#to);
    CSS.highlights.set(name, new Highlight(...shown.map((range) => this.#range(range))));
  }

  reveal(at) {
    if (at < this.#from || at >= this.#to) return this.#slide(at, 0.5);
    const height = this.#heightOf(at);
    if (height < 0 || height > 0.9) this.#scroll(at, 0.5);
  }

  selection() {
    return selectionIn(this.#box)?.map((at) => at + this.#from);
  }

  #slide(at, height) {
    [this.#from, this.#to] = [Math.max(0, at - REACH), Math.min(this.#string.length, at + REACH)];
    this.#box.textContent = this.#string.slice(this.#from, this.#to);
    for (const [name, ranges] of Object.entries(this.#highlights)) this.highlight(name, ranges);
    this.#scroll(at, height);
  }

  #range([from, to]) {
    const range = new Range();
    range.setStart(this.#box.firstChild, Math.max(from, this.#from) - this.#from);
    range.setEnd(this.#box.firstChild, Math.min(to, this.#to) - this.#from);
    return range;
  }

  /** Where a place stands in the box, from 0 at its top to 1 at its bottom. */
  #heightOf(at) {
    const { top, height } = this.#box.getBoundingClientRect();
    return (this.#range([at, at + 2]).getBoundingClientRect().top - top) / height;
  }

  #scroll(at, height) {
    this.#box.scrollTop += (this.#heightOf(at) - height) * this.#box.clientHeight;
  }
}
