// Scores by tag and by type of deliverable.

const MOST_RUNS_ACROSS = 25;
const typeName = (type) => (type === "-" ? "no files" : type ? `.${type}` : "no suffix");
const typesOf = (row) => (row.types.length ? row.types : ["-"]);

/** Each group has a `name`, an `href`, a `count`, and `cell(run)`. */
function matrix(heading, unit, groups) {
  const across = runs.slice(0, MOST_RUNS_ACROSS);
  const row = (group) => [el("a", { href: group.href }, group.name), whole(group.count), ...across.map(group.cell)];
  return el(
    ".matrix",
    { style: { "--runs": across.length } },
    firstOf(
      groups.toSorted((a, b) => b.count - a.count),
      8,
      (some) => table([heading, unit, ...across.map((run) => runLabel(run))], some.map(row)),
    ),
    runs.length > across.length && el("p.hint", `These are the first ${across.length} runs.`),
  );
}

function tagsCard() {
  const byRun = runs.map((run) => new Map(Object.entries(run.by_tag)));
  const tags = [...new Set(byRun.flatMap((found) => [...found.keys()]))];
  if (!tags.length) return null;
  const draw = (metric) =>
    matrix(
      "Tag",
      "Tasks",
      tags.map((tag) => ({
        name: tag,
        href: address("tasks", { tag }),
        count: largest(byRun.map((found) => found.get(tag)?.tasks ?? 0)),
        cell: (run) => tagCell(byRun[run.place].get(tag), metric),
      })),
    );
  const metrics = [...new Set(runs.flatMap((run) => Object.keys(run.bounds)))].map((metric) => [
    metric,
    metricTitle(metric),
  ]);
  const first = hasMetric("field_score") ? "field_score" : "root_score";
  const holder = el("div", { id: "tags" }, draw(first));
  return card(
    ["By tag", select("Metric", metrics, first, (metric) => put(holder, draw(metric)))],
    "A task counts under each of its tags.",
    holder,
  );
}

function tagCell(scores, metric) {
  const bounds = scores?.bounds[metric];
  const interval = scores?.intervals[metric];
  const baseline = metric === "field_score" && scores?.bounds.do_nothing;
  return heat(
    "span",
    bounds,
    metricTop(metric),
    { title: interval && `95% interval: ${figure(metric, interval)}` },
    bounds ? figure(metric, bounds) : "–",
    baseline && el("small", `doing nothing: ${figure("do_nothing", baseline)}`),
  );
}

function typesCard() {
  const byType = new Map();
  for (const row of firstRounds) {
    if (row.status === "missing" || row.isLeftOut) continue;
    for (const type of typesOf(row)) entry(byType, type, () => runs.map(() => []))[row.run.place].push(row);
  }
  if (![...byType.keys()].some((type) => type !== "-")) return null;
  const groups = [...byType].map(([type, byRun]) => ({
    name: typeName(type),
    href: address("tasks", { type }),
    count: sum(byRun.map((some) => some.length)),
    cell: (run) => {
      const bounds = meanOf(byRun[run.place]);
      return heat(
        "span",
        bounds,
        10,
        {},
        bounds ? [figure("root_score", bounds), el("small", `n = ${whole(byRun[run.place].length)}`)] : "–",
      );
    },
  }));
  return card(
    "By type of deliverable",
    "Root Score of the submissions with such a file, whichever tasks those are.",
    el("div", { id: "types" }, matrix("Type", "Submissions", groups)),
  );
}
