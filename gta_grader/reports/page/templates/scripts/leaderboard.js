// The runs in order, each with its interval.

const hasMetric = (metric) => runs.some((run) => run.bounds[metric]);

function headline() {
  const [first, second] = runs;
  const score = (run) => figure("root_score", run.bounds.root_score);
  if (!second) return [`${isolated(first.name)} scores ${score(first)} of 10`];
  if (first.isTied) {
    const tied = runs.filter((run) => run.rank === 1);
    const names = tied.length === 2 ? `${isolated(first.name)} and ${isolated(second.name)}` : counted(tied.length, "run");
    const isUndecided = tied.some((run) => isOpen(run.bounds.root_score));
    return [`${names} share first place`, isUndecided && "Ungraded leaves leave their order open."];
  }
  const [ours, theirs] = [first, second].map((run) => run.intervals.root_score);
  const overlap = ours && theirs && ours[0] <= theirs[1];
  return [
    `${isolated(first.name)} leads with ${score(first)} of 10`,
    `${isolated(second.name)} follows with ${score(second)}.${overlap ? " Their intervals overlap; `gta-grader compare` tests the gap task by task." : ""}`,
  ];
}

function intervalPlot(run) {
  const place = (name, [low, high]) => el(name, { style: { left: `${low * 10}%`, width: `${(high - low) * 10}%` } });
  const bounds = run.bounds.root_score;
  return el(
    ".plot",
    { style: runColour(run), "aria-hidden": true },
    el("i.limit", { style: { left: `${threshold * 10}%` } }),
    run.intervals.root_score && place("i.interval", run.intervals.root_score),
    place(isOpen(bounds) ? "i.range" : "i.dot", bounds),
  );
}

function figureCell(scores, metric) {
  const bounds = scores.bounds[metric];
  const interval = scores.intervals[metric];
  if (!bounds) return "–";
  return [
    el(isOpen(bounds) ? "b.open" : "b", figure(metric, bounds)),
    interval && el("small", figure(metric, interval)),
  ];
}

function runAddress({ name }) {
  return tasks.length === 1 ? address("task", { id: tasks[0].id, run: name }) : address("tasks", { run: name });
}

function leaderboard() {
  const metrics = ["root_sr", "leaf_sr", "tool_sr", "field_score", "do_nothing"].filter(hasMetric);
  const axis = el(
    ".plot.axis",
    { "aria-hidden": true },
    [0, 2, 4, 6, 8, 10].map((tick) => el("span", { style: { left: `${tick * 10}%` } }, String(tick))),
  );
  const row = (run) => [
    el("span.rank", { title: run.isTied && "Tied" }, `${run.isTied ? "=" : ""}${run.rank}`),
    [
      el("a", { href: runAddress(run) }, runLabel(run)),
      el(
        "small",
        dotted(
          run.trials > 1 && counted(run.trials, "trial"),
          run.missing && `${whole(run.missing)} missing`,
          run.incomplete && `${whole(run.incomplete)} partly ungraded`,
        ),
      ),
    ],
    figureCell(run, "root_score"),
    intervalPlot(run),
    ...metrics.map((metric) => figureCell(run, metric)),
  ];
  const hint = [
    hasInterval() ? "Small figures and bands are 95% intervals over tasks." : "There are too few tasks for intervals.",
    runs.some((run) => isOpen(run.bounds.root_score)) && "A range spans every outcome of the ungraded leaves.",
    `A task or a leaf passes above ${threshold}, the dashed line; SR is the share that do.`,
  ];
  const board = firstOf(runs, 25, (some) =>
    table(["#", "Run", "Root Score", axis, ...metrics.map(metricTitle)], some.map(row)),
  );
  return card("Leaderboard", hint.filter(Boolean).join(" "), el(".board", { id: "runs" }, board));
}

const hasInterval = () => runs.some((run) => run.intervals.root_score);
