// Figures and names as text, and a little arithmetic.

const NOISE = 1e-9;
const WHOLE = new Intl.NumberFormat("en");
const whole = (number) => WHOLE.format(number);
const trimmed = (number, digits = 2) => String(Number(number.toFixed(digits)));
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\u2067\ufb1d-\ufdff\ufe70-\ufefc]/;
/** For a name within a line of ours, whose figures a right-to-left name would draw to its other side. */
const isolated = (text) => (RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);
const dotted = (...parts) => parts.flat().filter(Boolean).map(isolated).join(" · ");
const cut = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
/** A UUID is known by its start. */
const shortId = (id) => (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id) ? id.slice(0, 8) : id);
const taskName = (id) => (/^task/i.test(id) ? id : `task ${shortId(id)}`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const largest = (numbers, floor = 0) => numbers.reduce((most, number) => Math.max(most, number), floor);
const isOpen = ([low, high]) => high - low > NOISE;

/** One figure, or both ends while ungraded leaves leave it open. */
const span = (bounds, format = trimmed) =>
  isOpen(bounds) ? bounds.map((end) => format(end)).join("–") : format(bounds[0]);
const points = (number) => number.toFixed(2);
const tenths = (number) => number.toFixed(1);
const metricTop = (metric) => (metric === "root_score" ? 10 : 100);
const figure = (metric, bounds) => (metric === "root_score" ? span(bounds, points) : `${span(bounds, tenths)}%`);
const dollars = (amount) => `$${amount >= 0.1 || !amount ? amount.toFixed(2) : Number(amount.toPrecision(2))}`;
const SHORT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

function duration(seconds) {
  if (seconds < 120) return `${trimmed(seconds, seconds < 10 ? 2 : 0)} s`;
  return seconds < 7200 ? `${trimmed(seconds / 60, 1)} min` : `${trimmed(seconds / 3600, 1)} h`;
}

function fileSize(bytes) {
  return bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${trimmed(bytes / 1e3, 0)} kB` : `${trimmed(bytes / 1e6, 1)} MB`;
}

function entry(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

/** The mean of each end. Null for none. */
function meanBounds(all) {
  return all.length ? [0, 1].map((end) => sum(all.map((bounds) => bounds[end])) / all.length) : null;
}
