// A task's checkpoints, for one run or for two side by side.

const TREE_FILTERS = new Map([
  ["", ["All checkpoints", () => true]],
  ["lost", ["Failed or lost points", (nodes) => nodes.some((node) => node?.wentWell === false || node?.lost > NOISE)]],
  ["open", ["Ungraded", (nodes) => nodes.some((node) => node?.status === "ungraded")]],
  ["flagged", ["Flagged or overruled", (nodes) => nodes.some((node) => node?.flags.length || node?.overruled)]],
  ["differ", ["Where the two differ", (nodes) => nodes[0]?.passed !== nodes[1]?.passed]],
]);
const COMBINED = { any: "its best part counts", all: "its worst part counts" };

function treePane(sides, params) {
  // Two runs may have been graded on different parts of a rubric.
  const outline = new Map(sides.flatMap((side) => [...side.nodes]));
  const entries = [...outline.values()].map((node) => ({ node, both: sides.map((side) => side.nodes.get(node.id)) }));
  const closed = new Set();
  const holder = el(`.card.flush.tree.${sides.length > 1 ? "double" : ""}`);
  let shown = [];

  const draw = (changes = {}) => {
    noteInAddress(Object.assign(params, changes));
    shown = visibleEntries(entries, params, closed);
    put(
      holder,
      sides.length > 1 &&
        el(
          ".columns.head",
          sides.map((side) => runLabel(side.row.run, rowName(side.row))),
        ),
      shown.length
        ? longList(shown, 150, (one) => checkpointRow(one, sides, closed, toggle))
        : el("p.empty", "No checkpoint matches."),
    );
  };
  const indexOf = (id) => shown.findIndex((one) => one.node.id === id);
  const toggle = (id) => {
    if (!closed.delete(id)) closed.add(id);
    draw();
    activeList.reveal(indexOf(id));
  };
  const choices = [...TREE_FILTERS].map(([value, [text]]) => [value, text]).slice(0, sides.length > 1 ? undefined : -1);
  const filters = el(
    ".filters",
    searchBox("Search this task", params.find, (find) => draw({ find })),
    select("Which checkpoints", choices, params.only, (only) => draw({ only })),
  );
  draw();
  if (params.at) whenShown(() => activeList.reveal(indexOf(params.at), "start")?.classList.add("target"));
  const combined = COMBINED[sides[0].result.combine.get("")];
  return [filters, combined && el("p.hint", `Of this task, ${combined}.`), holder];
}

/** The leaves that match, under the groups that hold them. */
function visibleEntries(entries, params, closed) {
  const wanted = (params.find ?? "").trim().toLowerCase();
  const [, test] = TREE_FILTERS.get(params.only) ?? TREE_FILTERS.get("");
  const holds = (node) => node && wordsOf(node).toLowerCase().includes(wanted);
  const kept = new Set();
  for (const { node, both } of entries) {
    const matches = (node.leaf || !params.only) && test(both) && (!wanted || both.some(holds));
    if (matches) for (let one = node; one && !kept.has(one.id); one = one.parent) kept.add(one.id);
  }
  const isHidden = (node) => node.parent && (closed.has(node.parent.id) || isHidden(node.parent));
  return entries.filter(({ node }) => kept.has(node.id) && !isHidden(node));
}

const checkpointAddress = (id) => changedAddress({ at: id, tab: null, find: null, only: null });

function checkpointRow({ node, both }, sides, closed, toggle) {
  const title = el(
    "p.requirement",
    !node.leaf &&
      el("button.toggle", {
        "aria-expanded": String(!closed.has(node.id)),
        "aria-label": "Show or hide its parts",
        onclick: () => toggle(node.id),
      }),
    node.requirement || node.id,
  );
  const facts = [
    el("a.id", { href: checkpointAddress(node.id), title: `Link to ${node.id}` }, `#${cut(shortId(node.id), 30)}`),
    el("span", node.weight < 0 ? `penalty, weight −${trimmed(-node.weight, 4)}` : `weight ${trimmed(node.weight, 4)}`),
    node.critical && el("span.chip", { title: "If it does not pass, its group scores 0." }, "critical"),
    node.combine && el("span.chip", COMBINED[node.combine]),
  ];
  const row = `.checkpoint.${node.leaf ? "leaf" : "group"}`;
  const attributes = { "data-id": node.id, style: { "--depth": Math.min(node.depth, 6) } };
  if (sides.length === 1)
    return el(row, attributes, scoreMark(node), el(".body", title, verdictBody(node, sides[0], facts)), lossMark(node));
  const column = (one, place) =>
    el(
      ".body",
      one
        ? [
            el(
              ".chips",
              el("span.whose", runLabel(sides[place].row.run, rowName(sides[place].row))),
              scoreMark(one),
              lossMark(one),
            ),
            verdictBody(one, sides[place]),
          ]
        : el("p.quiet", "Not part of this result."),
    );
  return el(row, attributes, el(".title", title, el(".facts", facts)), el(".columns", both.map(column)));
}

/** The task's 10 points as one bar, and the checkpoints that lost the most of them. */
function lossesCard(side) {
  const [low, high] = side.result.bounds;
  const isCause = (node) => node.lost >= LEAST_LOSS && !node.children.some((child) => child.lost > NOISE);
  const causes =
    side.row.status === "missing" ? [] : [...side.nodes.values()].filter(isCause).sort((a, b) => b.lost - a.lost);
  const listed = causes.slice(0, 5);
  const rest = 10 - high - sum(listed.map((node) => node.lost));
  const parts = [
    ["kept", low, "earned"],
    ["open", high - low, "ungraded"],
    ["lost", 10 - high, "lost"],
  ].filter(([, amount]) => amount > NOISE);
  return el(
    ".losses",
    el(
      ".stack",
      parts.map(([name, amount]) => el(`i.${name}`, { style: { "flex-grow": amount } })),
    ),
    el(
      ".legend",
      parts.map(([name, amount, word]) => el("span", el(`i.${name}`), `${points(amount)} ${word}`)),
    ),
    listed.map((node) =>
      el(
        "a.cause",
        { href: checkpointAddress(node.id), title: node.requirement },
        lossMark(node),
        el(
          "span",
          node.isFault && "Penalty: ",
          node.status === "blocked" && "Blocked: ",
          node.requirement || node.id,
        ),
      ),
    ),
    listed.length &&
      rest >= LEAST_LOSS &&
      el(".cause.quiet", lossMark({ lost: rest }), el("span", "in other checkpoints")),
  );
}
