// A reviewer's own verdicts. They stay in the browser, under this page's path, until they are exported.

const LABELS_KEY = `labels ${location.pathname}`;
const labels = new Map();
let areLabelsKept = true;

const labelKey = ({ run, trial, task, checkpoint }) => JSON.stringify([run, trial, task, checkpoint]);
const placeOf = (result, leaf) => ({ run: result.run, trial: result.trial, task: result.task, checkpoint: leaf.id });
const isStale = (label, result) => Boolean(label.work) && label.work !== result.work;
const labelLines = () => [...labels.values()].map((label) => `${JSON.stringify(label)}\n`).join("");

/** Whether the grader found that the requirement holds; for a penalty, that the work has the fault. Null if it did not say. */
function graderSaid(leaf) {
  const score = leaf.overruled ? leaf.overruled.score : leaf.status === "graded" ? leaf.score : null;
  if (score === null) return null;
  return leaf.weight < 0 ? !(10 - score > threshold + NOISE) : score > threshold + NOISE;
}

function loadLabels() {
  labels.clear();
  for (const label of parseLabels(remembered(LABELS_KEY) ?? "").found) labels.set(labelKey(label), label);
  showLabelCount();
}

function showLabelCount() {
  Object.assign(byId("label-count"), { textContent: whole(labels.size), hidden: !labels.size });
}

function saveLabels() {
  areLabelsKept = remember(LABELS_KEY, labelLines());
  showLabelCount();
}

/** With a `label` of null, takes it back. */
function setLabel(result, leaf, label, note) {
  const place = placeOf(result, leaf);
  if (label === null) labels.delete(labelKey(place));
  else labels.set(labelKey(place), { ...place, label, note: note || undefined, work: result.work });
  saveLabels();
}

function parseLabels(text) {
  const [found, problems] = [[], []];
  text.split("\n").forEach((line, place) => {
    if (!line.trim()) return;
    try {
      const {
        run = runs.length === 1 ? runs[0].name : null,
        trial = 1,
        task,
        checkpoint,
        label,
        note,
        work,
      } = JSON.parse(line.trim());
      if (run == null || task == null || checkpoint == null)
        throw new Error("a label needs a run, a task and a checkpoint");
      if (![0, 1, true, false].includes(label)) throw new Error("the label must be 1 or 0");
      found.push({
        run: String(run),
        trial: Number(trial),
        task: String(task),
        checkpoint: String(checkpoint),
        label: Number(label),
        note: note ? String(note) : undefined,
        work: work || undefined,
      });
    } catch (error) {
      problems.push(
        `Line ${place + 1}: ${error.name === "Error" ? error.message : "each line must be one JSON object"}.`,
      );
    }
  });
  return { found, problems };
}

/** Agree and Overrule; or, where the grader gave no verdict, the two verdicts themselves. */
function labelButtons(result, leaf) {
  const holder = el(".review");
  const said = graderSaid(leaf);
  const [yes, no] = leaf.isFault ? ["Has the fault", "No fault"] : ["Met", "Not met"];
  const choices =
    said === null
      ? [
          [yes, 1, "a"],
          [no, 0, "x"],
        ]
      : [
          ["Agree", Number(said), "a"],
          ["Overrule", Number(!said), "x"],
        ];
  const draw = () => {
    const stored = labels.get(labelKey(placeOf(result, leaf)));
    const own = stored && !isStale(stored, result) ? stored : null;
    const button = ([text, label, key]) =>
      el(
        "button",
        {
          "aria-pressed": String(own?.label === label),
          "data-key": key,
          title: `${label ? yes : no} (${key.toUpperCase()})`,
          onclick: () => {
            setLabel(
              result,
              leaf,
              own?.label === label ? null : label,
              labels.get(labelKey(placeOf(result, leaf)))?.note,
            );
            draw();
            holder.querySelector(`[data-key=${key}]`).focus({ preventScroll: true });
          },
        },
        text,
      );
    const oninput = (event) => setLabel(result, leaf, own.label, event.target.value);
    holder.classList.toggle("labelled", Boolean(stored));
    put(
      holder,
      choices.map(button),
      own &&
        el("input", {
          placeholder: `Labelled “${(own.label ? yes : no).toLowerCase()}”. Add a note`,
          "aria-label": "Note",
          value: own.note,
          oninput,
        }),
      stored && !own && el("span.chip.warn", "your label was for other work"),
      own && !areLabelsKept && el("span.chip.warn", "this browser cannot keep labels: export before you leave"),
    );
  };
  draw();
  return holder;
}
