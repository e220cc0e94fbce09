// The labels so far, and their way out of the page and back in.

function exportLabels() {
  const href = URL.createObjectURL(new Blob([labelLines()], { type: "application/x-ndjson" }));
  el("a", { href, download: "labels.jsonl" }).click();
}

function rowOfLabel(label) {
  const task = tasksById.get(label.task);
  return task && rowNamed(task, { run: label.run, trial: label.trial });
}

/** All of the file or none of it. Gives the lines to show. */
async function importLabels(file) {
  const { found, problems } = parseLabels(await file.text());
  if (problems.length) return [`Nothing was imported from ${file.name}.`, ...problems.slice(0, 10)];
  const known = found.filter(rowOfLabel);
  for (const label of known) labels.set(labelKey(label), label);
  saveLabels();
  const others = found.length - known.length;
  return [
    `Imported ${counted(known.length, "label")} from ${file.name}.`,
    others && `Left out ${whole(others)} for runs or tasks that this grading does not have.`,
  ];
}

function labelRow(label) {
  const row = rowOfLabel(label);
  const [words, standing] = [el("p", label.checkpoint), el("span.chip.warn", "not in this grading")];
  const remove = () => {
    labels.delete(labelKey(label));
    saveLabels();
    showView();
  };
  if (row) {
    resultOf(row).then((result) => {
      const leaf = result.checkpoints.find((one) => one.id === label.checkpoint);
      if (!leaf) return;
      const said = graderSaid(leaf);
      put(words, el("a", { href: taskAddress(row.task, row, { at: leaf.id }) }, leaf.requirement || leaf.id));
      standing.replaceWith(
        isStale(label, result)
          ? el("span.chip.warn", "made on other work")
          : said === null
            ? el("span.chip", "decides it")
            : said === Boolean(label.label)
              ? el("span.chip.good", "agrees")
              : el("span.chip.bad", "overrules"),
      );
    });
  }
  return el(
    ".label-row",
    el("div", standing),
    el(
      "div",
      words,
      el(
        ".facts",
        dotted(label.label ? "holds" : "does not hold", row ? rowName(row) : label.run, taskName(label.task)),
      ),
      label.note && el("p.remark", label.note),
    ),
    el("button", { onclick: remove }, "Remove"),
  );
}

function reviewView(_, messages = []) {
  const onchange = async ({
    target: {
      files: [file],
    },
  }) => file && put(byId("view"), reviewView(null, await importLabels(file)));
  const chooser = el("input", { type: "file", accept: ".jsonl,.ndjson,.json,.txt", hidden: true, onchange });
  return [
    el("h1", "Review"),
    el(
      "p.lede",
      "Agree with or overrule any verdict on a task's page. Labels stay in this browser until you export them; they change no score here.",
    ),
    el(
      ".filters",
      el(
        "button.primary",
        { disabled: !labels.size, onclick: exportLabels },
        `Export ${counted(labels.size, "label")}`,
      ),
      el("button", { onclick: () => chooser.click() }, "Import labels"),
      chooser,
    ),
    el(
      "div",
      { role: "status" },
      [...messages, !areLabelsKept && "This browser cannot keep labels, so export them before you leave."].map(
        (text) => text && el("p.message", text),
      ),
    ),
    el(
      ".card.flush",
      labels.size
        ? longList([...labels.values()], 70, labelRow)
        : el("p.empty", "No labels yet. ", el("a", { href: listAddress }, "Open a task"), " to start."),
    ),
    card(
      "What to do with the file",
      null,
      definitions([
        ["Measure the judge", el("code", "gta-grader calibrate OUT --labels labels.jsonl")],
        ["Apply the labels", el("code", "gta-grader grade RUBRICS RUN… --out OUT --labels labels.jsonl")],
      ]),
    ),
  ];
}
