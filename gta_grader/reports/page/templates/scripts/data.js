// The page's data. Only the indexes are read at the start; results and previews are unpacked when they are wanted.

const overview = JSON.parse(byId("grading").textContent);
const { summary } = overview;
const threshold = summary.settings.threshold ?? 7;
const metricTitle = (metric) => overview.titles[metric] ?? metric;

// Best first.
const runs = overview.standings.map((standing, place) => ({ ...summary.runs[standing.name], ...standing, place }));
const runsByName = new Map(runs.map((run) => [run.name, run]));
// A row stands for one line of the results. A task has a cell for each run: its first rounds, one for each trial.
const rows = [];
const tasksById = new Map();
const chunkStarts = [];

for (let chunk = 0; chunk < overview.chunks; chunk++) {
  chunkStarts.push(rows.length);
  for (const fields of JSON.parse(byId(`index-${chunk}`).textContent)) {
    const [name, trial, round, id, status, low, high, success, tags, types, flags, title, baseline] = fields;
    const task = entry(tasksById, id, () => ({ id, title: "", tags, rows: [], cells: [], place: tasksById.size }));
    const run = runsByName.get(name);
    const isLeftOut = flags.includes("nothing_to_score");
    const row = {
      number: rows.length,
      chunk,
      run,
      trial,
      round,
      task,
      status,
      bounds: [low, high],
      success,
      types,
      flags,
      baseline,
      isLeftOut,
    };
    task.title ||= title;
    task.rows.push(row);
    if (round === 1) (task.cells[run.place] ??= []).push(row);
    rows.push(row);
  }
}
const tasks = [...tasksById.values()];
const firstRounds = rows.filter((row) => row.round === 1);
const rowName = (row) =>
  dotted(row.run.name, row.run.trials > 1 && `trial ${row.trial}`, row.round > 1 && `round ${row.round}`);
const meanOf = (some) => meanBounds(some.filter((row) => !row.isLeftOut).map((row) => row.bounds));

// This script runs before the browser has read the results that follow it.
const wholePage = new Promise((resume) => addEventListener("DOMContentLoaded", resume));

async function blockText(id) {
  if (!byId(id)?.nextSibling) await wholePage;
  const block = byId(id);
  if (!block || block.className === "json") return block?.textContent;
  const binary = atob(block.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

const KEPT_CHUNKS = 24;
const keptChunks = new Map();
const chunkLines = async (chunk) => (await blockText(`results-${chunk}`)).split("\n");

function parseLine(line) {
  const [rubric, result] = JSON.parse(line);
  for (const one of result.checkpoints) {
    one.weight ??= 1;
    one.reason ??= "";
    for (const list of ["quotes", "flags", "votes"]) one[list] ??= [];
  }
  return { files: [], flags: [], concerns: [], ...result, goal: rubric.goal, combine: new Map(rubric.combine) };
}

async function resultOf(row) {
  const lines = entry(keptChunks, row.chunk, () => chunkLines(row.chunk));
  if (keptChunks.size > KEPT_CHUNKS) keptChunks.delete(keptChunks.keys().next().value);
  return parseLine((await lines)[row.number - chunkStarts[row.chunk]]);
}

/** Null where the page holds nothing of the submission. */
const workOf = async (row) => JSON.parse((await blockText(`work-${row.number}`)) ?? "null");

/** Calls `visit(row, line)` for every result, with pauses for input. Gives false if `isWanted` ended it. */
async function scanResults(visit, isWanted = () => true) {
  let rested = performance.now();
  for (let chunk = 0; chunk < overview.chunks; chunk++) {
    if (performance.now() - rested > 25) {
      await new Promise((resume) => setTimeout(resume));
      rested = performance.now();
    }
    if (!isWanted()) return false;
    (await chunkLines(chunk)).forEach((line, place) => visit(rows[chunkStarts[chunk] + place], line));
  }
  return true;
}
