// One verdict: its reason, what it rests on, and who gave it. A `side` is a row with its `result`, `work` and `nodes`.

function scoreMark(node) {
  if (node.status === "blocked") return verdictMark(node.wentWell, "blocked");
  if (node.leaf && node.status === "ungraded") return verdictMark(null, "ungraded");
  if (node.isFault && node.wentWell !== null) return verdictMark(node.wentWell, node.wentWell ? "no fault" : "fault");
  return verdictMark(node.wentWell, span(node.bounds));
}

const LEAST_LOSS = 0.005;
const lossMark = (node) =>
  node.lost > NOISE &&
  el(
    "span.loss",
    { title: "Points lost, of the task's 10" },
    node.lost < LEAST_LOSS ? "<0.01" : `−${points(node.lost)}`,
  );

function deciderName(by) {
  return by === "rule" ? "by rule" : by?.startsWith("check:") ? `${by.slice(6)} check` : by && `by ${by}`;
}

// Results keep this many characters on either side of a quote.
const CONTEXT_LENGTH = 100;
/** Where the context was cut, it loses its broken word. */
const context = (text = "", end) => (text.length < CONTEXT_LENGTH ? text : text.replace(end, " … "));

function placeThumbnail(side, file, place) {
  const preview = side.work?.files?.find((one) => one.name === file);
  const pictures = preview?.pictures ?? [];
  const picture = pictures.find((one) => one.places.includes(place));
  if (picture) return thumbnail(preview, picture);
  // Where the place is no page, as a paragraph is not, the file's first picture stands for it.
  return pictures.length && !/^(page|slide) /.test(place) && thumbnail(preview, pictures[0], "the file");
}

/** What a check expected and found; if it failed, beside the place where it looked. */
function findingBlock(node, side) {
  const facts = definitions([
    [node.isFault ? "A fault if" : "Expected", node.expected],
    ["Found", node.observed],
    ["Where", node.location],
  ]);
  const file = side.result.files.find(({ name }) => `${node.location}, `.startsWith(`${name}, `));
  return (
    facts &&
    el(
      ".finding",
      facts,
      file && node.wentWell === false && placeThumbnail(side, file.name, node.location.slice(file.name.length + 2)),
    )
  );
}

function quoteBlock(quote, side) {
  const { text, file, location: place, verified, before, after } = quote;
  const source = verified ? dotted(file, place) : "These words were not found in the text of the work.";
  return el(
    `figure.quote.${verified ? "" : "unfound"}`,
    el(
      "div",
      el("blockquote", context(before, /^\S{0,24}\s+/), el("mark", text), context(after, /\s+\S{0,24}$/)),
      el("figcaption", source),
    ),
    placeThumbnail(side, file, place ?? ""),
  );
}

/** `facts` are the checkpoint's own, which share the last line. */
function verdictBody(node, side, facts = []) {
  const vote = ({ by, score }) => `${by || "the grader"} gave ${score === null ? "no score" : trimmed(score)}`;
  const isPlainlyMissing = side.row.status === "missing" && node.by === "rule";
  // A check's reason is made of the fields below it.
  const isRepeated = node.expected && node.observed && node.by?.startsWith("check:");
  return [
    node.reason && !isPlainlyMissing && !isRepeated && el("p.reason", node.reason),
    findingBlock(node, side),
    definitions([
      ["Went wrong at", node.stage && `${node.stage.name}: ${node.stage.reason}`],
      ["Votes", dotted(node.votes.map(vote))],
      ["Overruled", node.overruled && vote(node.overruled)],
    ]),
    node.quotes.map((quote) => quoteBlock(quote, side)),
    el(
      ".facts",
      facts,
      node.leaf &&
        !isPlainlyMissing && [
          el("span", deciderName(node.by)),
          node.flags.map(flagChip),
          side.row.round === 1 && node.status !== "blocked" && labelButtons(side.result, node),
        ],
    ),
  ];
}
