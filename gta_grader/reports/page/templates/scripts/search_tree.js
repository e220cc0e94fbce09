// The tree that a web agent explored, drawn downwards: a box for each action, under the page that it was taken on.

const BOX = { width: 176, height: 54, across: 188, down: 86 };
const FATES = { taken: "taken", waiting: "never tried", pruned: "pruned", unreachable: "could not be reached again" };

/** Each box takes the first free column of its row, from its parent's on. The final path runs straight down the left. */
function layOut(branches, path) {
  const nodes = new Map(branches.map((branch) => [branch.id, { ...branch, children: [] }]));
  const roots = [];
  for (const node of nodes.values()) (nodes.get(node.parent)?.children ?? roots).push(node);
  const urgency = (node) => (path.has(node.id) ? -1 : (node.order ?? Number.MAX_SAFE_INTEGER));
  const placed = [];
  const waiting = roots.map((node) => [node, 0, 0]).reverse();
  const free = [];
  while (waiting.length) {
    const [node, depth, least] = waiting.pop();
    // A parent also clears the row below, so that no lines cross.
    const column = Math.max(least, free[depth] ?? 0, node.children.length && (free[depth + 1] ?? 0));
    free[depth] = column + 1;
    placed.push(Object.assign(node, { x: column * BOX.across + 8, y: depth * BOX.down + 12 }));
    node.children.sort((a, b) => urgency(a) - urgency(b) || (b.reward ?? 0) - (a.reward ?? 0));
    waiting.push(...node.children.map((child) => [child, depth + 1, column]).reverse());
  }
  return placed;
}

function branchBox(node, isOnPath, choose) {
  const isStart = node.parent === null;
  const notes = dotted(
    node.reward !== null && `reward ${trimmed(node.reward)}`,
    node.fate !== "taken" && node.fate !== "waiting" && node.fate,
    node.error && "error",
    node.after_backtrack && "↩",
    node.is_destructive && "changed site",
  );
  const line = (name, y, text) => svg(`text.${name}`, { x: 10, y }, cut(text, 28));
  const box = svg(
    `g.branch.${node.fate}.${isOnPath ? "chosen" : ""}.${node.is_destructive ? "destructive" : ""}`,
    {
      transform: `translate(${node.x} ${node.y})`,
      tabindex: 0,
      role: "button",
      "aria-label": isStart ? "Start page" : node.action,
      onclick: () => choose(node, box),
      onfocus: () => choose(node, box),
    },
    svg("rect", { width: BOX.width, height: BOX.height, rx: 8 }),
    line("action", 17, isStart ? "Start page" : node.action),
    [isStart ? node.url : node.element, notes]
      .filter(Boolean)
      .map((text, place) => line("detail", 32 + 14 * place, text)),
    node.order !== null && [
      svg("circle", { cx: BOX.width - 6, cy: 2, r: 10 }),
      svg("text.order", { x: BOX.width - 6, y: 6 }, String(node.order)),
    ],
  );
  return box;
}

function branchDetails(node) {
  return [
    el("h3", node.parent === null ? "Start page" : node.action),
    definitions([
      ["Element", node.element],
      ["Reason", node.reason],
      ["Led to", node.url],
      ["Error", node.error],
      [
        "Fate",
        node.parent !== null &&
          dotted(
            FATES[node.fate],
            node.order !== null && `as action ${node.order}`,
            node.after_backtrack && "after a backtrack",
          ),
      ],
      [
        "Kind",
        node.parent !== null && dotted(node.kind, node.is_destructive && "it changed the site, and became the root"),
      ],
      ["Reward", node.reward !== null && trimmed(node.reward, 3)],
      ["Candidates", node.votes > 1 && `${node.votes} merged into it`],
    ]),
  ];
}

function searchPane({ work }) {
  const search = work?.trace?.search;
  if (!search) return el("p.empty", "This trace has no search tree.");
  const path = new Set(search.path);
  const [canvas, details] = [el(".canvas"), el(".branch-details", { "aria-live": "polite" })];
  const choose = (node, box) => {
    canvas.querySelector(".selected")?.classList.remove("selected");
    box.classList.add("selected");
    put(details, branchDetails(node));
  };
  const draw = (shown) => {
    const nodes = layOut(
      search.branches.filter(
        (branch) => shown === "all" || branch.fate === "taken" || branch.parent === null || path.has(branch.id),
      ),
      path,
    );
    const edge = (from, to) =>
      svg(`path.edge.${to.fate}.${path.has(to.id) ? "chosen" : ""}`, {
        d: `M${from.x + BOX.width / 2} ${from.y + BOX.height}v${(BOX.down - BOX.height) / 2}H${to.x + BOX.width / 2}V${to.y}`,
      });
    const boxes = nodes.map((node) => branchBox(node, path.has(node.id), choose));
    const size = {
      width: largest(nodes.map((node) => node.x)) + BOX.across,
      height: largest(nodes.map((node) => node.y)) + BOX.height + 8,
    };
    put(
      canvas,
      svg(
        "svg",
        size,
        nodes.map((node) => node.children.toReversed().map((child) => edge(node, child))),
        boxes,
      ),
    );
    const last = Math.max(
      nodes.findIndex((node) => node.id === search.path.at(-1)),
      0,
    );
    if (nodes.length) choose(nodes[last], boxes[last]);
  };
  const first = search.branches.length > 40 ? "taken" : "all";
  draw(first);
  const counts = Object.entries(search.counts).map(
    ([name, count]) => count && `${name.replaceAll("_", " ")} ${whole(count)}`,
  );
  const key = (name, text) => el("span", el(`i.box.${name}`), text);
  return el(
    "section.card.search",
    el("h3", "Search tree", el("small", dotted(search.ending, counts))),
    el(
      ".between",
      el(
        ".legend",
        key("chosen", "final path"),
        key("taken", "tried"),
        key("waiting", "not tried"),
        key("destructive", "changed the site"),
        el("span", "↩ after a backtrack"),
      ),
      select(
        "Which actions",
        [
          ["all", "All candidates"],
          ["taken", "Actions taken"],
        ],
        first,
        draw,
      ),
    ),
    canvas,
    details,
    search.checklist.length && fold("The checklist that rewards were judged on", () => bullets(search.checklist)),
  );
}
