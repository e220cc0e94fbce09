// How a score, a run and a flag look, wherever they appear.

const FLAGS = new Map(
  Object.entries({
    unverified: [
      "no quote found",
      "A pass with no quote that could be found in the work, as for a layout or an absence.",
    ],
    excerpts: ["judged on excerpts", "The work was too long to show the judge whole."],
    text_only: ["judged without pictures", "A file that has a look was judged on its text alone."],
    split: ["split vote", "The votes of a panel fell on both sides of the threshold."],
    hidden_text: ["hidden text", "A file holds text that a reader would not see. It earned nothing."],
    forged_markup: ["forged markup", "A file imitates the grader's tags or a judge's reply."],
    broken_file: ["broken file", "A file does not open."],
    unread: ["partly unread", "The grader could not read all of a file."],
    copied_input: ["copied input", "A deliverable equals an input, so it does not count."],
    nothing_delivered: ["nothing delivered", "The submission is absent or empty. It scores 0, which counts."],
    nothing_to_score: ["left out", "The task has nothing to score, and is left out of the means."],
    concern: ["judge's concern", "The judge raised a concern about the work."],
    stale_label: ["stale label", "A label was given to other work than this, so it was not applied."],
    confirmed: ["confirmed", "A label agrees with the verdict."],
    overruled: ["overruled", "A label took the place of the grader's verdict."],
  }),
);
// These are no cause for doubt, or are shown in another way.
const isWarning = (kind) => kind !== "nothing_delivered" && kind !== "confirmed";
const flagName = (kind) => FLAGS.get(kind)?.[0] ?? kind.replaceAll("_", " ");
const flagMeaning = (kind) => FLAGS.get(kind)?.[1];
const flagChip = (kind) =>
  el(`span.chip.${kind === "confirmed" ? "good" : "warn"}`, { title: flagMeaning(kind) }, flagName(kind));

// The heat scale has a step at the threshold.
document.documentElement.style.setProperty("--limit", threshold / 10);

const RUN_COLOURS = 8;
const runColour = (run) => ({ "--run": `var(--run-${run.place % RUN_COLOURS})` });
const runLabel = (run, text = run.name) =>
  el("span.run", { style: runColour(run), title: text }, el("i"), el("span", text));

/** Filled by the share of `top` that was earned. An open figure is a bar, striped over what is still possible. */
function heat(name, bounds, top, attributes, ...children) {
  const [low, high] = bounds ?? [0, 0];
  const state = !bounds ? "none" : isOpen(bounds) ? "open" : low / top > threshold / 10 + NOISE ? "deep" : "";
  return el(
    `${name}.heat.${state}`,
    { ...attributes, style: { "--share": low / top, "--most": high / top } },
    children,
  );
}

const isMissing = (some) => some.every((row) => row.status === "missing");
const shortSpan = (bounds) => span(bounds, (end) => trimmed(end, 1));

function cellWords(some) {
  const bounds = meanOf(some);
  if (!bounds) return "left out";
  if (isMissing(some)) return "0, nothing delivered";
  return isOpen(bounds) ? `${span(bounds)}, partly ungraded` : span(bounds);
}

/** The mean score of some rows of one task and run. */
function scoreCell(name, some, attributes = {}, hasText = true) {
  const bounds = meanOf(some);
  const cell = heat(name, bounds, 10, attributes, hasText && (bounds ? shortSpan(bounds) : "left out"));
  cell.classList.toggle("missing", Boolean(bounds) && isMissing(some));
  return cell;
}

const heatKey = (style, text, applies) => rows.some(applies) && el("span", el(`i.heat.${style}`), text);

function heatLegend(...more) {
  return el(
    ".legend",
    el("span", "0", el("i.ramp"), "10"),
    heatKey("open", "partly ungraded", (row) => row.status === "incomplete"),
    heatKey("missing", "nothing delivered", (row) => row.status === "missing"),
    heatKey("none", "left out", (row) => row.isLeftOut),
    more,
  );
}

const stateOf = (passed) => (passed === null ? "open" : passed ? "pass" : "fail");

/** The sign and the word say what the colour does. */
function verdictMark(passed, text) {
  const [sign, word] = { open: ["?", "undecided"], pass: ["✓", "passed"], fail: ["✕", "failed"] }[stateOf(passed)];
  return el(`span.mark.${stateOf(passed)}`, el("i", { role: "img", "aria-label": word }, sign), text);
}
