// What a reader must know before trusting the figures.

function attention() {
  const count = (test) => firstRounds.filter(test).length;
  const lines = [
    ungradedLine(),
    missingLine(count((row) => row.status === "missing")),
    flagsLine(),
    warningsLine(),
    leftOutLine(),
  ];
  return lines.some(Boolean) && el("section.card.attention", { "aria-label": "Needs attention" }, lines);
}

const attentionLine = (tone, title, ...children) => el(`.line.${tone}`, el("b", title), el("div", children));
const tasksLink = (show, text) => el("a", { href: address("tasks", { show }) }, text);

function ungradedLine() {
  const causes = Object.entries(summary.ungraded);
  const results = rows.filter((row) => row.status === "incomplete").length;
  if (!causes.length && !results) return null;
  return attentionLine(
    "open",
    "Ungraded",
    el(
      "p",
      `${counted(sum(causes.map(([, count]) => count)), "leaf", "leaves")} in `,
      tasksLink("incomplete", counted(results, "result")),
      ". A figure that depends on them is shown as a range, never as zero.",
    ),
    el(
      "ul",
      causes.map(([cause, count]) => el("li", el("span.number", whole(count)), cause)),
    ),
  );
}

function missingLine(count) {
  return (
    count &&
    attentionLine(
      "fail",
      "Missing",
      el(
        "p",
        tasksLink("missing", `${whole(count)} of ${counted(firstRounds.length, "submission")}`),
        ` ${count === 1 ? "is" : "are"} absent or empty. Each scores 0, which counts.`,
      ),
    )
  );
}

/** How many results carry each flag, most first. */
function flagCounts() {
  const counts = new Map();
  for (const row of rows) for (const kind of row.flags.filter(isWarning)) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function flagsLine() {
  const chips = flagCounts().map(([kind, count]) =>
    el(
      "a.chip.warn",
      { href: address("tasks", { show: `flag:${kind}` }), title: flagMeaning(kind) },
      `${flagName(kind)} · ${counted(count, "result")}`,
    ),
  );
  return chips.length && attentionLine("open", "Flagged", el(".chips", chips));
}

const bullets = (texts) =>
  el(
    "ul",
    texts.map((text) => el("li", text)),
  );

function warningsLine() {
  const { warnings } = summary;
  return (
    warnings.length &&
    attentionLine(
      "plain",
      "Warnings",
      fold(`${counted(warnings.length, "warning")} about the rubrics, the runs or the judge`, () =>
        firstOf(warnings, 50, bullets),
      ),
    )
  );
}

const withCode = (text) => text.split("`").map((part, place) => (place % 2 ? el("code", part) : part));
const leftOutLine = () =>
  overview.leftOut.length &&
  attentionLine(
    "plain",
    "Not in this page",
    overview.leftOut.map((note) => el("p", withCode(note))),
  );
