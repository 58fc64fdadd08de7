// Figures in words.

export const number = (value) => value.toLocaleString("en");

export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;

export const percent = (share) => (share === null ? "–" : `${(100 * share).toFixed(1)}%`);

export const interval = ({ low, high }) =>
  low === null ? "–" : `${(100 * low).toFixed(1)}–${percent(high)}`;

export function moment(timestamp) {
  const date = new Date(timestamp);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, { dateStyle: today ? undefined : "medium", timeStyle: "short" });
}
