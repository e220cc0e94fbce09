"use strict";
// Everything from a submission is set as text, never as markup.
const byId = (id) => document.getElementById(id);
const [overview, ...results] = byId("data").textContent.trim().split("\n").map((line) => JSON.parse(line));
const { summary } = overview;
const PAGE = 200;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

const dotted = (...parts) => parts.flat().filter(Boolean).join(" · ");
const rounded = (number) => String(Math.round(number * 100) / 100);
const notice = (text) => element("p", "notice", text);

function table([header, ...rows]) {
  const row = (tag, cells) => element("tr", "", cells.map((cell) => element(tag, "", cell)));
  return element("table", "", row("th", header), rows.map((cells) => row("td", cells)));
}

function score(value, bounds, passed) {
  const [style, mark] = passed === null ? ["open", "?"] : passed ? ["pass", "✓"] : ["fail", "✗"];
  return element("span", `score ${style}`, `${mark} ${value === null ? bounds.map(rounded).join("–") : rounded(value)}`);
}

function quote({ text, file, location, verified }) {
  const source = verified ? [file, location].filter(Boolean).join(", ") : "not found in the text of the work";
  return element("blockquote", "", text, element("div", verified ? "quiet" : "quiet open", source));
}

function checkpoint(one) {
  const facts = dotted(
    one.id, one.weight < 0 ? `penalty ${one.weight}` : `weight ${one.weight}`, one.critical && "critical",
    one.status !== "graded" && one.status, one.by, one.flags,
    one.votes.length && `votes ${one.votes.map((vote) => vote.score ?? "none").join(", ")}`,
  );
  return element("div", "checkpoint", score(one.score, one.bounds, one.passed), element("div", "",
    element("strong", "", one.requirement), element("p", "quiet", facts), element("p", "", one.reason),
    one.stage && element("p", "quiet", `Failed at ${one.stage.name}: ${one.stage.reason}`), one.quotes.map(quote)));
}

function tree(result) {
  const root = element("div", "",
    result.flags.map((flag) => notice(dotted(flag.kind.replaceAll("_", " "), flag.file, flag.detail))),
    result.concerns.map((concern) => notice(`The judge's concern: ${concern}`)));
  const holders = new Map([[null, root]]);
  for (const one of isLeftOut(result) ? [] : result.checkpoints) {
    holders.get(one.parent).append(checkpoint(one));
    if (!one.leaf) holders.set(one.id, holders.get(one.parent).appendChild(element("div", "parts")));
  }
  return root;
}

const isLeftOut = (result) => result.flags.some((flag) => flag.kind === "nothing_to_score");

// On the scale of the task's own score.
function doingNothing({ shares: { do_nothing: share } = {} }) {
  return share && `doing nothing: ${[...new Set([share.low, share.high].map((end) => rounded(10 * end)))].join("–")}`;
}

function task(result) {
  const facts = dotted(
    result.run, summary.runs[result.run].trials > 1 && `trial ${result.trial}`,
    result.status !== "graded" && result.status, isFlagged(result) && "flagged", doingNothing(result),
  );
  const mark = isLeftOut(result) ? element("span", "score quiet", "left out") : score(result.score, result.bounds, result.success);
  const title = [mark, result.task, " ", element("span", "quiet", facts)];
  const details = element("details", "task", element("summary", "", title));
  details.addEventListener("toggle", () => details.append(tree(result)), { once: true });
  return details;
}

const isFlagged = (result) => result.flags.length + result.concerns.length > 0 || result.checkpoints.some((one) => one.flags.length);
const FILTERS = {
  all: () => true,
  failed: (result) => result.success === false,
  incomplete: (result) => result.status === "incomplete",
  flagged: isFlagged,
};

function list(count) {
  const wanted = byId("search").value.trim().toLowerCase();
  const matching = results.filter(FILTERS[byId("show").value])
    .filter((result) => dotted(result.task, result.run, result.tags).toLowerCase().includes(wanted));
  byId("tasks").append(...matching.slice(byId("tasks").childElementCount, count).map(task));
  byId("more").hidden = matching.length <= count;
}

byId("about").textContent = dotted(
  summary.rubrics, `judge: ${summary.settings.judge.join(", ")}`, `a pass is above ${summary.settings.threshold} of 10`);
byId("notices").append(element("div", "",
  Object.entries(summary.ungraded).map(([cause, count]) => notice(`Ungraded (${count}): ${cause}`)),
  summary.warnings.slice(0, 10).map(notice)));
byId("runs").append(...overview.tables.map(table));
byId("tags").append(table(overview.tags));
byId("by-tag").hidden = overview.tags.length < 2;
for (const id of ["search", "show"]) {
  byId(id).addEventListener("input", () => { byId("tasks").replaceChildren(); list(PAGE); });
}
byId("more").addEventListener("click", () => list(byId("tasks").childElementCount + PAGE));
list(PAGE);
