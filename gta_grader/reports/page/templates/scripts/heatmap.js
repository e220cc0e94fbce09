// Every task against every run. Past a number of columns, neighbouring tasks share one.

const MOST_COLUMNS = 120;

for (const task of tasks) task.mean = meanBounds(task.cells.map(meanOf).filter(Boolean));
const middleOf = (bounds) => (bounds ? (bounds[0] + bounds[1]) / 2 : 11);
const hardestFirst = (a, b) => middleOf(a.mean) - middleOf(b.mean) || a.place - b.place;

function heatmap() {
  if (tasks.length < 2) return null;
  const sorted = tasks.toSorted(hardestFirst);
  const each = Math.ceil(sorted.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(sorted.length / each) }, (_, place) =>
    sorted.slice(place * each, (place + 1) * each),
  );
  const hasText = columns.length <= 24;

  const cell = (run, column, place) => {
    const some = column.flatMap((task) => task.cells[run.place] ?? []);
    const href =
      each === 1 ? taskAddress(column[0], some[0]) : address("tasks", { sort: "hardest", from: String(place * each) });
    const what =
      each === 1 ? cut(dotted(column[0].id, column[0].title), 120) : `Mean of ${counted(column.length, "task")}`;
    const title = `${what}\n${isolated(run.name)}: ${cellWords(some)}`;
    return scoreCell("a", some, { href, title, tabindex: -1 }, hasText);
  };
  const names = hasText && [
    el("span"),
    el(
      ".cells.names",
      columns.map(([task]) => el("span", { title: task.id }, shortId(task.id))),
    ),
  ];
  const grid = (some) =>
    el(
      ".heatmap",
      { style: { "--columns": columns.length } },
      names,
      some.map((run) => [
        runLabel(run),
        el(
          ".cells",
          columns.map((column, place) => cell(run, column, place)),
        ),
      ]),
    );
  const hint = `Hardest tasks first. ${each === 1 ? "Choose a cell to see its verdicts." : `Each column is the mean of ${whole(each)} tasks.`}`;
  return card("Tasks by run", hint, firstOf(runs, 25, grid), heatLegend());
}
