// The leaves that fail most. Those with the same id and words are one, whichever tasks they stand in.

let failingLeaves = null;

/** Missing submissions and blocked or ungraded leaves say nothing about a leaf, so they do not count. */
async function tallyLeaves() {
  const tallies = new Map();
  await scanResults((row, line) => {
    if (row.round > 1 || row.status === "missing" || row.isLeftOut) return;
    for (const leaf of treeOf(parseLine(line)).values()) {
      if (!leaf.leaf || leaf.status !== "graded" || leaf.wentWell === null) continue;
      const tally = entry(tallies, `${leaf.id}\n${leaf.requirement}`, () => ({
        id: leaf.id,
        requirement: leaf.requirement,
        isPenalty: leaf.isFault,
        graded: 0,
        lost: 0,
        failures: [],
      }));
      tally.graded += 1;
      if (leaf.wentWell) continue;
      tally.failures.push(row);
      tally.lost += leaf.lost;
    }
  });
  return [...tallies.values()]
    .filter((tally) => tally.failures.length)
    .sort((a, b) => b.failures.length - a.failures.length || a.graded - b.graded || b.lost - a.lost);
}

const failingRuns = (tally) => new Set(tally.failures.map((row) => row.run));
const isSuspect = (tally) => tally.failures.length === tally.graded && failingRuns(tally).size > 1;

function failingRow(tally) {
  const [first] = tally.failures;
  const taskCount = new Set(tally.failures.map((row) => row.task)).size;
  const whose = failingRuns(tally).size === runs.length ? "Every run" : "Every run graded on it";
  return el(
    "a.failing",
    { href: taskAddress(first.task, first, { at: tally.id }) },
    el(
      ".rate",
      el("span", el("b", whole(tally.failures.length)), ` of ${whole(tally.graded)}`),
      el(".meter", el("i", { style: { width: `${(100 * tally.failures.length) / tally.graded}%` } })),
    ),
    el(
      "div",
      el("p", tally.isPenalty && "Penalty: ", cut(tally.requirement || tally.id, 400)),
      el(
        ".facts",
        el(
          "span",
          dotted(taskCount > 1 ? counted(taskCount, "task") : taskName(first.task.id), cut(shortId(tally.id), 30)),
        ),
        isSuspect(tally) && el("span.chip.warn", `${whose} fails this: the rubric may be at fault`),
      ),
    ),
    lossMark({ lost: tally.lost / tally.failures.length }),
  );
}

function withFailing(render) {
  const holder = el("div", el("p.quiet", "Counting…"));
  const show = async () => {
    const found = await (failingLeaves ??= tallyLeaves());
    if (holder.isConnected) put(holder, found.length ? render(found) : el("p.empty", "No graded leaf failed."));
  };
  // It reads every result, so in a large grading it waits until it is looked at.
  const watcher = new IntersectionObserver(
    (changes) => {
      if (!changes.some((change) => change.isIntersecting)) return;
      watcher.disconnect();
      show();
    },
    { rootMargin: rows.length > 1_000 ? "0px" : "100000px" },
  );
  watcher.observe(holder);
  return holder;
}

const FAILING_HINT =
  "Failures out of graded verdicts, and the points that each cost. Missing submissions and blocked or ungraded leaves do not count.";

// Past this many results, the overview does not read them all unasked.
const COUNTED_AT_ONCE = 20_000;

function failingCard() {
  if (rows.length > COUNTED_AT_ONCE)
    return card("Checkpoints that fail most", FAILING_HINT, el("a", { href: "#checkpoints" }, "Count them"));
  return card(
    "Checkpoints that fail most",
    FAILING_HINT,
    withFailing((found) => [
      found.slice(0, 5).map(failingRow),
      found.length > 5 && el("a.more", { href: "#checkpoints" }, `See all ${whole(found.length)}`),
    ]),
  );
}

function checkpointsView(params) {
  return [
    el("h1", "Checkpoints that fail most"),
    el("p.lede", FAILING_HINT),
    withFailing((found) => {
      const [holder, count] = [el(".card.flush"), el("span.quiet", { role: "status" })];
      const draw = (changes) => {
        noteInAddress(Object.assign(params, changes));
        const wanted = (params.q ?? "").trim().toLowerCase();
        const matching = found.filter(
          (tally) =>
            (!params.show || isSuspect(tally)) &&
            (!wanted || `${tally.id} ${tally.requirement} ${tally.failures[0].task.id}`.toLowerCase().includes(wanted)),
        );
        put(count, counted(matching.length, "checkpoint"));
        put(holder, matching.length ? longList(matching, 68, failingRow) : el("p.empty", "No checkpoint matches."));
      };
      draw({});
      const choices = [
        ["", "All that fail"],
        ["suspect", "Those that every run fails"],
      ];
      return [
        el(
          ".filters",
          searchBox("Search checkpoints", params.q, (q) => draw({ q })),
          runs.length > 1 && select("Which checkpoints", choices, params.show, (show) => draw({ show })),
          count,
        ),
        holder,
      ];
    }),
  ];
}
