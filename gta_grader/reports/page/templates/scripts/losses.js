// Where a task's points went. Each group hands its loss down to the children that caused it, so the parts add up to
// 10 less the score. Only a certain loss counts: an ungraded leaf is taken at its best.

/**
 * Gives each checkpoint its `depth`, `children`, `parent` and the points it `lost`, and returns them by id. One that
 * `isFault` loses points by a high score. `passed` allows for its own weight, and `wentWell` for its groups' too.
 */
function treeOf(result) {
  const root = { id: "", depth: -1, children: [], isFault: false, combine: result.combine.get("") };
  const nodes = new Map();
  for (const node of result.checkpoints) {
    const parent = nodes.get(node.parent) ?? root;
    Object.assign(node, {
      parent,
      depth: parent.depth + 1,
      children: [],
      lost: 0,
      isFault: node.weight < 0 !== parent.isFault,
      wentWell: node.passed === null ? null : node.passed !== parent.isFault,
      combine: result.combine.get(node.id),
    });
    parent.children.push(node);
    nodes.set(node.id, node);
  }
  handDown(root, 10 - result.bounds[1]);
  return nodes;
}

function handDown(group, lost) {
  group.lost = lost;
  if (group.leaf) return;
  const causes = group.isFault ? faultsIn(group) : shortfallsIn(group);
  const total = sum([...causes.values()]);
  // The scale also takes in a score that was clipped at 0.
  for (const [child, amount] of total > NOISE ? causes : []) handDown(child, (lost * amount) / total);
}

/** The children whose scores make the group's, each with its share. `end` picks the bound that is compared. */
function sharesIn(group, end) {
  const earning = group.children.filter((child) => child.weight > 0);
  if (!group.combine) {
    const total = sum(earning.map((child) => child.weight));
    return earning.map((child) => [child, child.weight / total]);
  }
  const sign = group.combine === "any" ? 1 : -1;
  const extreme = largest(
    earning.map((child) => sign * child.bounds[end]),
    -10,
  );
  const deciding = earning.filter((child) => sign * child.bounds[end] > extreme - NOISE);
  return deciding.map((child) => [child, 1 / deciding.length]);
}

function shortfallsIn(group) {
  const causes = new Map(sharesIn(group, 1).map(([child, share]) => [child, share * (10 - child.bounds[1])]));
  const total = sum(group.children.map((child) => Math.max(child.weight, 0)));
  for (const child of group.children)
    if (child.weight < 0 && total) causes.set(child, (-child.weight / total) * child.bounds[0]);
  // A failed gate answers for all that the group would otherwise have kept.
  const gates = group.children.filter((child) => child.critical && child.passed === false);
  const rest = Math.max(10 - sum([...causes.values()]), 0);
  for (const gate of gates) causes.set(gate, (causes.get(gate) ?? 0) + rest / gates.length);
  return causes;
}

const faultsIn = (group) => new Map(sharesIn(group, 0).map(([child, share]) => [child, share * child.bounds[0]]));
