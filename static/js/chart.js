// The learning curve: accuracy against labels spent, with its 95% band and the zero-label baseline.

import uPlot from "../vendor/uplot/uPlot.esm.js";

const HEIGHT = 320;
const MOST_DOTS = 60;

// uPlot calls these at each redraw, so the colours follow the light or dark theme.
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(name);

function axis(options) {
  const { fontFamily } = getComputedStyle(document.body);
  return {
    stroke: colour("--muted"),
    font: `12px ${fontFamily}`,
    labelFont: `12px ${fontFamily}`,
    grid: { stroke: colour("--line"), width: 1 },
    ticks: { show: false },
    ...options,
  };
}

export class Chart {
  #plot;
  #points = [];
  #budget = 1;

  /** `onHover` is called with the point under the cursor, or undefined. */
  constructor(container, onHover) {
    const edge = { stroke: "transparent", points: { show: false } };
    const options = {
      width: container.clientWidth,
      height: HEIGHT,
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: {
        x: { time: false, range: (_, least, most) => [0, Math.max(most, Math.min(this.#budget, Math.max(20, 1.5 * most)))] },
        y: { range: (_, least, most) => [Math.max(0, Math.floor(10 * least - 0.2) / 10), Math.min(1, Math.ceil(10 * most + 0.2) / 10)] },
      },
      axes: [
        axis({ label: "Labels spent", size: 30, grid: { show: false }, incrs: [0, 1, 2, 3, 4, 5, 6].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power)) }),
        axis({ space: 45, incrs: [0.01, 0.02, 0.05, 0.1, 0.2], values: (_, shares) => shares.map((share) => `${Math.round(100 * share)}%`) }),
      ],
      series: [
        {},
        edge,
        edge,
        { stroke: colour("--muted"), width: 1.5, dash: [6, 6], points: { show: false } },
        { stroke: colour("--accent"), width: 2.5, points: { show: () => this.#points.length <= MOST_DOTS, size: 7, fill: colour("--accent") } },
      ],
      bands: [{ series: [1, 2], fill: colour("--band") }],
      hooks: { setCursor: [(plot) => onHover(this.#points[plot.cursor.idx])] },
    };
    this.#plot = new uPlot(options, [[], [], [], [], []], container);
    new ResizeObserver(() => this.#plot.setSize({ width: container.clientWidth, height: HEIGHT })).observe(container);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#plot.redraw(true, true));
  }

  /** `points` have an accuracy each and come oldest first. Of several at one cost, the newest is drawn. */
  show(points, baseline, budget) {
    this.#points = [...new Map(points.map((point) => [point.spent, point])).values()].sort((a, b) => a.spent - b.spent);
    this.#budget = budget;
    const column = (name) => this.#points.map((point) => point[name]);
    this.#plot.setData([column("spent"), column("high"), column("low"), this.#points.map(() => baseline), column("accuracy")]);
  }
}
