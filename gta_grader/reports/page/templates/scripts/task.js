// One task: its goal, its score in each run, and the verdicts, work and trace of one run or two.

async function sideOf(row) {
  const [result, work] = await Promise.all([resultOf(row), workOf(row)]);
  return { row, result, work, nodes: row.isLeftOut ? new Map() : treeOf(result) };
}

async function taskView(params) {
  const task = tasksById.get(params.id);
  if (!task)
    return el(
      "p.empty",
      `This grading has no task “${params.id ?? ""}”. `,
      el("a", { href: "#tasks" }, "See the tasks"),
    );
  const row = rowNamed(task, params) ?? bestPlaced(task.rows);
  const other = rowNamed(task, params, "vs-");
  const asked = location.hash;
  const sides = await Promise.all((other && other !== row ? [row, other] : [row]).map(sideOf));
  if (location.hash !== asked) return null;

  const each = (pane) => () =>
    sides.length === 1
      ? pane(sides[0])
      : el(
          ".columns.apart",
          sides.map((side) => el("div", el("h2", runLabel(side.row.run, rowName(side.row))), pane(side))),
        );
  const tabs = [
    ["", "Checkpoints", () => treePane(sides, params)],
    ["work", "Work", each(workPane)],
    sides.some(({ result: { effort } }) => effort?.format || effort?.unreadable) && ["trace", "Trace", each(tracePane)],
    sides.some((side) => side.work?.trace?.search) && ["search", "Search tree", each(searchPane)],
  ].filter(Boolean);
  const chosen = tabs.find(([name]) => name === params.tab) ?? tabs[0];
  return [
    taskHeading(task, row, sides[0].result.goal),
    runPicker(task, sides),
    el(
      ".columns.apart",
      sides.map((side) => resultCard(side, sides.length > 1)),
    ),
    el(
      "nav.tabs",
      { "aria-label": "Parts of the result" },
      tabs.map((tab) =>
        el("a", { href: changedAddress({ tab: tab[0], at: null }), "aria-current": tab === chosen && "page" }, tab[1]),
      ),
    ),
    chosen[2](),
  ];
}

function taskHeading(task, row, goal) {
  const order = listedTasks.includes(task) ? listedTasks : tasks;
  const place = order.indexOf(task);
  const step = (text, key, to) =>
    el(
      "a.button",
      {
        "data-key": key,
        title: `${text} task (${key.toUpperCase()})`,
        "aria-disabled": !to && "true",
        href: to && changedAddress({ id: to.id, ...rowParams(row), round: null, at: null }),
      },
      text,
    );
  const isLong = goal && (goal.length > 320 || goal.split("\n").length > 3);
  const text = el(
    `p.goal.${isLong ? "short" : ""}`,
    goal ?? "The goal is not shown, because the rubric has moved or changed since grading.",
  );
  const expand = (event) => put(event.target, text.classList.toggle("short") ? "Show the whole goal" : "Show less");
  return [
    el(
      ".between",
      el("p.eyebrow", el("a", { href: listAddress }, "Tasks"), ` / ${whole(place + 1)} of ${whole(order.length)}`),
      el(".chips", step("Previous", "p", order[place - 1]), step("Next", "n", order[place + 1])),
    ),
    el(
      ".chips.heading",
      el("h1", /^\d+$/.test(task.id) ? `Task ${task.id}` : task.id),
      task.tags.map((tag) => el("a.chip", { href: address("tasks", { tag }) }, tag)),
    ),
    text,
    isLong && el("button.more", { onclick: expand }, "Show the whole goal"),
  ];
}

function runPicker(task, [{ row }, second]) {
  if (task.rows.length < 2) return null;
  const all = task.rows.toSorted((a, b) => a.run.place - b.run.place || a.trial - b.trial || a.round - b.round);
  const pick = (one) =>
    el(
      "a.pick",
      { href: changedAddress({ ...rowParams(one), at: null }), "aria-current": one === row && "true" },
      scoreCell("span", [one]),
      el("span", rowName(one)),
    );
  const options = (some, start = "") =>
    some.map((one) => [String(one.number), `${start}${rowName(one)} (${cellWords([one])})`]);
  const go = (prefix) => (number) => {
    location.hash = changedAddress({ ...rowParams(rows[number], prefix), at: null });
  };
  return el(
    ".picker",
    all.length <= 16 ? all.map(pick) : select("Run", options(all), String(row.number), go("")),
    select(
      "Compare with",
      [
        ["", second ? "Stop comparing" : "Compare with…"],
        ...options(
          all.filter((one) => one !== row),
          "against ",
        ),
      ],
      String(second?.row.number),
      go("vs-"),
    ),
  );
}

function resultCard(side, isOneOfTwo) {
  const { row, result } = side;
  const leaves = [...side.nodes.values()].filter((node) => node.leaf);
  const count = (passed, word) => {
    const found = leaves.filter((leaf) => leaf.wentWell === passed).length;
    return found && `${whole(found)} ${word}`;
  };
  const notice = (kind, ...words) => el("p.notice", flagChip(kind), el("span", words.filter(Boolean).join(": ")));
  const notices = [
    ...result.flags.map((flag) => notice(flag.kind, flag.file, flag.detail)),
    ...result.concerns.map((concern) => notice("concern", concern)),
    result.effort?.failure && notice("the run failed", result.effort.failure),
  ].filter(Boolean);
  const outcome = { pass: "Passed", fail: "Failed", open: "Undecided" }[stateOf(result.success)];
  return el(
    `section.card.result.${isOneOfTwo ? "" : "wide"}`,
    el(
      "div",
      runLabel(row.run, rowName(row)),
      row.isLeftOut
        ? el("p.score", "Left out")
        : el("p.score", span(result.bounds, points), el("small", "of 10"), verdictMark(result.success, outcome)),
      el(
        "p.quiet",
        leaves.length && `Leaves: ${dotted(count(true, "passed"), count(false, "failed"), count(null, "undecided"))}`,
      ),
      el("p.quiet", dotted(effortFacts(result.effort), row.baseline && `doing nothing: ${span(row.baseline)}`)),
    ),
    !row.isLeftOut && lossesCard(side),
    notices.length &&
      el(
        ".notices",
        firstOf(notices, 4, (some) => some),
      ),
  );
}
