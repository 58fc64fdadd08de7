// The learning curve: accuracy against labels spent, with its 95% band and the zero-label baseline.

import uPlot from "../vendor/uplot/uPlot.esm.js";

const HEIGHT = 320;
const MOST_DOTS = 60;
const FEWEST_LABELS = 20;
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));
const PERCENT_STEPS = [0.01, 0.02, 0.05, 0.1, 0.2];

// uPlot calls these at each redraw, so the colours follow the light or dark theme.
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

function axis(options) {
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const grid = { stroke: colour("--line"), width: 1 };
  return { stroke: colour("--muted"), font, labelFont: font, grid, ticks: { show: false }, ...options };
}

/** The whole tenths that hold the band, with a little room. */
function accuracyRange(_, least, most) {
  return [Math.max(0, Math.floor(10 * least - 0.2) / 10), Math.min(1, Math.ceil(10 * most + 0.2) / 10)];
}

export class Chart {
  #plot;
  #points = [];

  /** `onHover` is called with the point under the cursor, or undefined. */
  constructor(container, onHover) {
    const edge = { stroke: "transparent", points: { show: false } };
    const dots = { show: () => this.#points.length <= MOST_DOTS, size: 7, fill: colour("--accent") };
    const options = {
      width: container.clientWidth,
      height: HEIGHT,
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: { x: { time: false }, y: { range: accuracyRange } },
      axes: [
        axis({ label: "Labels spent", size: 30, grid: { show: false }, incrs: WHOLE_STEPS }),
        axis({
          space: 45,
          incrs: PERCENT_STEPS,
          values: (_, shares) => shares.map((share) => `${Math.round(100 * share)}%`),
        }),
      ],
      series: [
        {},
        edge,
        edge,
        { stroke: colour("--muted"), width: 1.5, dash: [6, 6], points: { show: false } },
        { stroke: colour("--accent"), width: 2.5, points: dots },
      ],
      bands: [{ series: [1, 2], fill: colour("--band") }],
      hooks: { setCursor: [(plot) => onHover(this.#points[plot.cursor.idx])] },
    };
    this.#plot = new uPlot(options, [[], [], [], [], []], container);
    new ResizeObserver(() => this.#plot.setSize({ width: container.clientWidth, height: HEIGHT })).observe(
      container,
    );
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
      this.#plot.redraw(true, true),
    );
  }

  /** `points` have an accuracy each and come oldest first. Of several at one cost, the newest is drawn. */
  show(points, baseline, budget) {
    const newest = new Map(points.map((point) => [point.spent, point]));
    this.#points = [...newest.values()].sort((a, b) => a.spent - b.spent);
    const last = this.#points.at(-1);
    const end = Math.max(1, last.spent, Math.min(budget, Math.max(FEWEST_LABELS, 1.5 * last.spent)));

    const rows = this.#points.map(({ spent, high, low, accuracy }) => [spent, high, low, baseline, accuracy]);
    // A lone point's band needs some width to be seen, and the baseline runs on to the end of the axis.
    if (rows.length === 1) rows.push([last.spent + end / 100, last.high, last.low, baseline, null]);
    if (end > rows.at(-1)[0]) rows.push([end, null, null, baseline, null]);
    this.#plot.setData(rows[0].map((_, column) => rows.map((row) => row[column])));
  }
}
