// Line charts with 95% bands. Each stands beside a table of the same figures, for those who cannot see it.

import uPlot from "../vendor/uplot/uPlot.esm.js";
import { element } from "./dom.js";

const MOST_DOTS = 30;
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
const BAND_OPACITY = "24";
const FAINT_OPACITY = "12";

/** The kinds of axis: how each is stepped, written and rounded off. */
export const COUNTS = { incrs: WHOLE_STEPS, space: 70 };
export const NUMBERS = { range: (_, __, most) => [0, 1.05 * most || 1] };
export const SHARES = {
  incrs: [0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5],
  values: (_, shares) => shares.map((share) => `${Math.round(100 * share)}%`),
  range: (_, least, most) => [
    Math.max(0, Math.floor(20 * least - 0.2) / 20),
    Math.min(1, Math.ceil(20 * most + 0.2) / 20),
  ],
};

// uPlot calls these at each redraw, so the colours follow the light or dark theme.
const colour =
  (name, opacity = "") =>
  () =>
    getComputedStyle(document.body).getPropertyValue(`--${name}`) + opacity;

function axis({ range: _, ...options }) {
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const grid = { stroke: colour("line"), width: 1 };
  const plain = { stroke: colour("muted"), font, labelFont: font, labelSize: 18, ticks: { show: false } };
  return { ...plain, grid, space: 32, ...options };
}

/** A line's band edges and then the line itself, as uPlot's series. */
function seriesOf({ tone, dashed, points, dots = !dashed && points.length <= MOST_DOTS }) {
  const edge = { stroke: "transparent", spanGaps: true, points: { show: false } };
  const marks = { show: dots, size: points.length > 2 ? 6 : 9, fill: colour(tone) };
  const style = dashed ? { width: 1.5, dash: [6, 6] } : { width: 2.25 };
  return [edge, edge, { stroke: colour(tone), spanGaps: true, points: marks, ...style }];
}

function legendOf(lines, bandTitle) {
  const entries = lines
    .filter((line) => line.title)
    .map(({ title, tone, dashed }) =>
      element("li", { className: `${tone} ${dashed ? "dashed" : ""}` }, title),
    );
  const band = bandTitle && element("li", { className: "band" }, bandTitle);
  return element("ul", { className: "plain row legend" }, ...entries, band);
}

export class Chart {
  #options;
  #canvas = element("div", { role: "img" });
  #footer = element("div", { className: "row spread small chart-footer" });
  #plot;
  #shown;

  /** `x` and `y` are a kind of axis with a `label`. `title` is what a screen reader says. */
  constructor(container, options) {
    this.#options = { height: 300, bandTitle: "95% interval", ...options };
    this.#canvas.ariaLabel = options.title;
    container.classList.add("chart");
    container.append(this.#canvas, this.#footer);
    const resize = () => container.clientWidth && this.#plot?.setSize(this.#size());
    new ResizeObserver(resize).observe(container);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
      this.#plot?.redraw(true, true),
    );
  }

  /**
   * Each line has a `tone`, `points` of rising `x`, and optionally a `title`, `dashed` and `dots`.
   * A point has `x` and `y`, and optionally a band from `low` to `high` and `text` to show on hover.
   */
  show(lines) {
    if (this.#shown === JSON.stringify(lines)) return;
    this.#shown = JSON.stringify(lines);
    const { x, y, bandTitle } = this.#options;
    const hovered = element("span");
    const described = lines.flatMap((line) => line.points).filter((point) => point.text);

    function describeNearest(plot) {
      const { left, top } = plot.cursor;
      const away = (point) =>
        Math.hypot(plot.valToPos(point.x, "x") - left, (plot.valToPos(point.y, "y") - top) / 3);
      const nearest = left >= 0 && described.toSorted((a, b) => away(a) - away(b))[0];
      hovered.textContent = nearest ? nearest.text : "";
    }

    const columns = ({ points }) =>
      ["x", "high", "low", "y"].map((key) => points.map((point) => point[key] ?? null));
    const options = {
      ...this.#size(),
      padding: [12, 20, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: { x: { time: false, range: x.range }, y: { range: y.range } },
      axes: [axis({ size: 30, grid: { show: false }, ...x }), axis(y)],
      series: [{}, ...lines.flatMap(seriesOf)],
      bands: lines.map(({ tone, dashed }, n) => ({
        series: [3 * n + 1, 3 * n + 2],
        fill: colour(tone, dashed ? FAINT_OPACITY : BAND_OPACITY),
      })),
      hooks: { setCursor: [describeNearest] },
    };
    this.#plot?.destroy();
    this.#plot = new uPlot(options, uPlot.join(lines.map(columns)), this.#canvas);
    const banded = lines.some(({ points }) => points.some((point) => "low" in point));
    this.#footer.replaceChildren(legendOf(lines, banded && bandTitle), hovered);
  }

  #size() {
    return { width: this.#canvas.clientWidth, height: this.#options.height };
  }
}
