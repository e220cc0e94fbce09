// The first view: who leads, how sure that is, and where the runs differ.

const TABLE_TITLES = new Map([
  ["Run", "The benchmark's metrics"],
  ["As published", "As the benchmark's own code scores it"],
  ["Effort", "Effort"],
  ["Failed at", "Failed leaves by stage"],
  ["Assisted", "Rounds after feedback"],
]);

function overviewView() {
  if (!runs.length) return el("p.empty", "This grading has no runs.");
  const [title, remark] = headline();
  const judges = [summary.settings.judge ?? []]
    .flat()
    .map((judge) => judge.replace(/@https?:.*/, ""))
    .join(", ");
  const breakdowns = tasks.length > 1 ? [tagsCard(), typesCard()] : [];
  return [
    el(
      "p.eyebrow",
      dotted(
        counted(runs.length, "run"),
        counted(tasks.length, "task"),
        judges && (judges === "none" ? "checks only" : `judged by ${judges}`),
      ),
    ),
    el("h1", title),
    remark && el("p.lede", withCode(remark)),
    attention(),
    leaderboard(),
    heatmap(),
    el(".pair", expenseCard(), roundsCard()),
    failingCard(),
    runs.length > 3 ? breakdowns : el(".pair", breakdowns),
    overview.tables.map(([[heading, ...header], ...body]) =>
      card(TABLE_TITLES.get(heading) ?? heading, null, table(["Run", ...header], body)),
    ),
    el("section.card", fold("How this was graded", provenance)),
  ];
}

function provenance() {
  const usage = (judge) =>
    dotted(
      counted(judge.requests, "request"),
      `${whole(judge.input_tokens)} tokens in`,
      `${whole(judge.output_tokens)} out`,
      judge.cost !== null && dollars(judge.cost),
    );
  return definitions([
    ["Version", `gta-grader ${summary.version}`],
    ["Rubrics", summary.rubrics.join(", ")],
    ...runs.map((run) => [`Run ${run.name}`, [...new Set(run.paths)].join(", ")]),
    ...summary.judges.map((judge) => [`Sent to ${judge.model}`, usage(judge)]),
    ...Object.entries(summary.settings).map(([name, value]) => [
      name.replaceAll("_", " "),
      value !== null && JSON.stringify(value),
    ]),
  ]);
}

/** Pairs with no value are passed over. */
function definitions(pairs) {
  const given = pairs.filter(([, value]) => value);
  return (
    given.length &&
    el(
      "dl",
      given.map(([name, value]) => [el("dt", name), el("dd", value)]),
    )
  );
}
