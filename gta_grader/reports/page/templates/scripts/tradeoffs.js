// What a score took: cost, time or tokens, and rounds of feedback.

const EXPENSES = {
  cost: { title: "Cost", text: dollars },
  seconds: { title: "Time", text: duration },
  tokens: { title: "Tokens", text: (count) => SHORT.format(count) },
};
const expenseOf = (run, kind) => run.effort?.[kind].mean ?? null;

function expenseCard() {
  const kinds = Object.keys(EXPENSES).filter((kind) => runs.some((run) => expenseOf(run, kind) !== null));
  if (!kinds.length) return null;
  const holder = el("div", expenseChart(kinds[0]));
  const choices = kinds.map((kind) => [kind, EXPENSES[kind].title]);
  return card(
    [
      `Score against ${kinds[0] === "cost" ? "cost" : "effort"}`,
      kinds.length > 1 && select("Measure of effort", choices, kinds[0], (kind) => put(holder, expenseChart(kind))),
    ],
    "Up and to the left is better. The dashed line joins the runs that no cheaper run beats.",
    holder,
  );
}

function expenseChart(kind) {
  const { title, text } = EXPENSES[kind];
  const shown = runs
    .filter((run) => expenseOf(run, kind) !== null)
    .sort((a, b) => expenseOf(a, kind) - expenseOf(b, kind));
  const low = (run) => run.bounds.root_score[0];
  const frontier = shown.filter((run, place) => shown.slice(0, place).every((cheaper) => low(cheaper) < low(run)));
  const frame = {
    label: `Root Score against ${title.toLowerCase()}`,
    xTitle: `${title} a task`,
    xText: text,
    xTicks: ticksTo(largest(shown.map((run) => expenseOf(run, kind))) * 1.05),
    highest: largest(shown.map(reachOf)),
  };
  const chart = scoreChart(frame, (x, y, width) => {
    const taken = [];
    const point = (run) => {
      const at = x(expenseOf(run, kind));
      const isLeft = at > width * 0.7;
      let height = y(middleOf(run.bounds.root_score)) - 7;
      while (taken.some(([across, down]) => Math.abs(across - at) < 130 && Math.abs(down - height) < 13)) height += 13;
      taken.push([at, height]);
      const name = svg(
        "text.name",
        { x: at + (isLeft ? -9 : 9), y: height, "text-anchor": isLeft ? "end" : "start" },
        cut(run.name, 22),
      );
      const words = `${isolated(run.name)}: ${figure("root_score", run.bounds.root_score)} for ${text(expenseOf(run, kind))} a task`;
      return svg("g", { style: runColour(run) }, scorePoint(run, at, y, words), shown.length <= 16 && name);
    };
    return [
      polyline(
        "frontier",
        frontier.map((run) => [x(expenseOf(run, kind)), y(low(run))]),
      ),
      shown.map(point),
    ];
  });
  const names = (test) =>
    runs
      .filter(test)
      .map((run) => run.name)
      .join(", ");
  const absent = names((run) => expenseOf(run, kind) === null);
  const partial = names((run) => expenseOf(run, kind) !== null && run.effort[kind].covers < run.effort.attempts);
  return [
    chart,
    absent && el("p.hint", `Not recorded: ${absent}.`),
    partial && el("p.hint", `Recorded for only some tasks: ${partial}.`),
  ];
}

function roundsCard() {
  const helped = runs.filter((run) => run.assisted.length);
  if (!helped.length) return null;
  const roundsOf = (run) => [{ ...run, round: 1 }, ...run.assisted];
  const all = helped.flatMap(roundsOf);
  const frame = {
    label: "Root Score by feedback round",
    xTitle: "Round",
    xText: String,
    highest: largest(all.map(reachOf)),
    xTicks: Array.from({ length: largest(all.map((one) => one.round)) }, (_, place) => place + 1),
  };
  const chart = scoreChart(frame, (x, y) =>
    helped.map((run, place) => {
      // Side by side, so that intervals do not hide each other.
      const at = (one) => x(one.round) + (place - (helped.length - 1) / 2) * Math.min(6, 24 / helped.length);
      return svg(
        "g",
        { style: runColour(run) },
        polyline(
          "trend",
          roundsOf(run).map((one) => [at(one), y(middleOf(one.bounds.root_score))]),
        ),
        roundsOf(run).map((one) =>
          scorePoint(
            one,
            at(one),
            y,
            `${isolated(run.name)}, round ${one.round}: ${figure("root_score", one.bounds.root_score)}`,
          ),
        ),
      );
    }),
  );
  const gain = ({ gain: amount, round }) =>
    amount === null ? "gain still open" : `${amount < 0 ? "−" : "+"}${points(Math.abs(amount))} by round ${round}`;
  return card(
    "Gains by feedback round",
    "Later rounds had the grader's feedback. Every other figure here is from the first.",
    chart,
    el(
      ".legend",
      helped.map((run) => el("span", runLabel(run), gain(run.assisted.at(-1)))),
    ),
  );
}
