// The list of tasks, with a cell for each run.

// As last filtered and sorted. The task view steps through them.
let listedTasks = tasks;
let listAddress = "#tasks";

const SHOWN = new Map([
  ["", ["All results", () => true]],
  ["failed", ["Failed", (row) => row.success === false]],
  ["passed", ["Passed", (row) => row.success === true]],
  ["incomplete", ["Partly ungraded", (row) => row.status === "incomplete"]],
  ["missing", ["Nothing delivered", (row) => row.status === "missing"]],
  ["flagged", ["Flagged", (row) => isFlagged(row)]],
  ...flagCounts().map(([kind]) => [`flag:${kind}`, [`Flag: ${flagName(kind)}`, (row) => row.flags.includes(kind)]]),
]);
const isFlagged = (row) => row.flags.some(isWarning);

function spreadOf(task) {
  const all = task.cells.map(meanOf).filter(Boolean);
  return (
    largest(all.map(([low]) => low)) +
    largest(
      all.map(([, high]) => -high),
      -10,
    )
  );
}

/** Each gives a task's key, from its mean in the runs that are shown. */
const ORDERS = new Map([
  ["", ["Rubric order", null]],
  ["hardest", ["Lowest score first", (task, mean) => middleOf(mean)]],
  ["easiest", ["Highest score first", (task, mean) => (mean ? -middleOf(mean) : 1)]],
  ["spread", ["Where runs differ most", (task) => -spreadOf(task)]],
]);

function searchBox(label, value, oninput) {
  return el("input", {
    id: "search",
    type: "search",
    placeholder: label,
    "aria-label": label,
    value,
    oninput: (event) => oninput(event.target.value),
  });
}

/** Rows whose goal, verdicts or files hold the words. Null if the search was given up. */
async function rowsHolding(wanted, isWanted) {
  const found = new Set();
  // A line is parsed only if it holds the longest stretch that JSON would not escape.
  const cue = wanted.split(/["\\<&\p{Cc}]/u).sort((a, b) => b.length - a.length)[0];
  const isDone = await scanResults((row, line) => {
    if (!line.toLowerCase().includes(cue)) return;
    const { goal, files, checkpoints } = parseLine(line);
    const holds = (text) => text?.toLowerCase().includes(wanted);
    if (holds(goal) || files.some((file) => holds(file.name)) || checkpoints.some((one) => holds(wordsOf(one))))
      found.add(row);
  }, isWanted);
  return isDone ? found : null;
}

const wordsOf = (one) =>
  [one.id, one.requirement, one.reason, one.observed, ...one.quotes.map((quote) => quote.text)].join("\n");

/** Pairs each task that matches with the row to open. */
function matchingTasks(params, wanted, holding) {
  const run = runsByName.get(params.run);
  const [, isShown] = SHOWN.get(params.show) ?? SHOWN.get("");
  const found = [];
  for (const task of tasks) {
    if (params.tag && !task.tags.includes(params.tag)) continue;
    const isNamed = !wanted || `${task.id}\n${task.title}\n${task.tags.join("\n")}`.toLowerCase().includes(wanted);
    const fitting = task.rows.filter(
      (row) =>
        (!run || row.run === run) &&
        isShown(row) &&
        (isNamed || holding?.has(row)) &&
        (row.round === 1 || !["failed", "passed"].includes(params.show)) &&
        (!params.type || typesOf(row).includes(params.type)),
    );
    if (fitting.length) found.push({ task, row: bestPlaced(fitting), isNamed });
  }
  const [, key] = ORDERS.get(params.sort) ?? [];
  if (!key) return found;
  for (const one of found) one.key = key(one.task, run ? meanOf(one.task.cells[run.place] ?? []) : one.task.mean);
  return found.sort((a, b) => a.key - b.key);
}

/** The row of the best run that delivered something. */
function bestPlaced(some) {
  const cost = (row) => (row.round > 1) * 2 * runs.length + (row.status === "missing") * runs.length + row.run.place;
  return some.reduce((best, row) => (cost(row) < cost(best) ? row : best));
}

function taskRow({ task, row, isNamed }, across, wanted) {
  const more = { find: !isNamed && wanted };
  const cell = (run) => {
    const some = task.cells[run.place] ?? [];
    const link = scoreCell("a", some, {
      href: taskAddress(task, some[0], more),
      title: `${isolated(run.name)}: ${cellWords(some)}`,
      tabindex: -1,
    });
    link.classList.toggle("flagged", some.some(isFlagged));
    return link;
  };
  const baseline = row.baseline && `doing nothing: ${span(row.baseline)}`;
  return el(
    ".task-row",
    el(
      "a.about",
      { href: taskAddress(task, row, more) },
      el("span", el("b", shortId(task.id)), el("small", dotted(baseline, task.tags))),
      el("span.quiet", task.title),
    ),
    across.map(cell),
  );
}

function tasksView(params) {
  const [holder, count] = [el(".card.flush.task-table"), el("span.quiet", { role: "status" })];
  let turn = 0;
  const show = (wanted, holding) => {
    const found = matchingTasks(params, wanted, holding);
    const across = runsByName.has(params.run) ? [runsByName.get(params.run)] : runs.slice(0, MOST_RUNS_ACROSS);
    listedTasks = found.map((one) => one.task);
    holder.style.setProperty("--runs", across.length);
    // Where it need not scroll sideways, its heading can stay in view.
    holder.classList.toggle("fits", 290 + 85 * across.length < Math.min(innerWidth, 1180));
    put(
      count,
      `${whole(found.length)} of ${counted(tasks.length, "task")}`,
      wanted && !holding && " · searching verdicts…",
    );
    put(
      holder,
      el(
        ".task-row.head",
        el("span.about", "Task"),
        across.map((run) => runLabel(run)),
      ),
      found.length ? longList(found, 53, (one) => taskRow(one, across, wanted)) : el("p.empty", "No task matches."),
    );
  };
  const draw = async (changes) => {
    const own = ++turn;
    noteInAddress({ ...Object.assign(params, changes), from: null });
    listAddress = location.hash;
    const wanted = (params.q ?? "").trim().toLowerCase();
    show(wanted, null);
    if (!wanted) return;
    await new Promise((resume) => setTimeout(resume, 150));
    const holding = await rowsHolding(wanted, () => own === turn && holder.isConnected);
    if (holding && own === turn && holder.isConnected) show(wanted, holding);
  };
  const choose = (label, key, options, least = 3) =>
    options.length >= least && select(label, options, params[key], (value) => draw({ [key]: value }));
  const titles = (map) => [...map].map(([value, [text]]) => [value, text]);
  const values = (all, name = String) => [...new Set(all)].sort().map((value) => [value, name(value)]);
  draw({});
  if (params.from) whenShown(() => activeList.reveal(Number(params.from), "center"));
  else if (shownTask) {
    const last = listedTasks.indexOf(tasksById.get(shownTask));
    if (last >= 0) whenShown(() => activeList.reveal(last));
  }
  return [
    el("h1", "Tasks"),
    el(
      ".filters",
      searchBox("Search tasks, reasons and quotes", params.q, (q) => draw({ q })),
      choose("Which results", "show", titles(SHOWN)),
      choose("Run", "run", [["", "All runs"], ...runs.map((run) => [run.name, run.name])]),
      choose("Tag", "tag", [["", "All tags"], ...values(tasks.flatMap((task) => task.tags))], 2),
      choose("Type of deliverable", "type", [
        ["", "All file types"],
        ...values(rows.flatMap(typesOf).filter(Boolean), typeName),
      ]),
      choose("Order", "sort", titles(ORDERS).slice(0, runs.length > 1 ? undefined : -1)),
    ),
    el(".between", count, heatLegend(heatKey("none.flagged", "flagged", isFlagged))),
    holder,
  ];
}
