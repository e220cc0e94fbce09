// What the agent did, call by call.

function effortFacts(effort) {
  const { calls, tokens } = effort ?? {};
  const total = calls && calls.ok + calls.error + calls.unknown;
  return effort
    ? dotted(
        effort.seconds != null && duration(effort.seconds),
        effort.cost != null && dollars(effort.cost),
        total && `${counted(total, "call")}${calls.error ? `, ${whole(calls.error)} failed` : ""}`,
        tokens?.input + tokens?.output > 0 && `${SHORT.format(tokens.input + tokens.output)} tokens`,
      )
    : "";
}

function readable(text) {
  try {
    const value = JSON.parse(text);
    const line = ([name, part]) => `${name}: ${typeof part === "string" ? part : JSON.stringify(part)}`;
    return value?.constructor === Object ? Object.entries(value).map(line).join("\n") : text;
  } catch {
    return text; // It was cut short.
  }
}

function callRow(call, before, longest) {
  const skipped = call.number - (before?.number ?? 0) - 1;
  const given = readable(call.arguments ?? "");
  const heading = [
    el("b", call.tool),
    el("code", cut(given, 200).replaceAll("\n", " · ")),
    call.notes.map((note) => el("span.chip", note)),
    call.outcome !== "ok" &&
      el(
        `span.chip.${call.outcome === "error" ? "bad" : ""}`,
        call.outcome === "error" ? cut(call.cause ?? "failed", 40) : "outcome unknown",
      ),
    call.seconds !== null &&
      el(
        "span.time",
        el(".meter", el("i", { style: { width: `${(100 * call.seconds) / (longest || 1)}%` } })),
        duration(call.seconds),
      ),
  ];
  const details = () =>
    definitions([
      ["Arguments", given && el("pre", given)],
      ["Cause", call.cause],
      ["Result", el("pre", call.result ?? "None was recorded.")],
    ]);
  return el(
    `.call.${call.outcome}`,
    el("span.step", String(call.number)),
    el(
      "div",
      skipped > 0 && el("p.hint", `The ${counted(skipped, "call")} before this one are left out of the page.`),
      call.remark && el("p.remark", call.remark),
      fold(heading, details),
    ),
  );
}

/** Each call as wide as the time that it took, where all were timed. */
function callStrip(calls, list) {
  const isTimed = calls.every((call) => call.seconds !== null) && calls.some((call) => call.seconds);
  const total = sum(calls.map((call) => call.seconds));
  return [
    el(
      `.strip.${calls.length > 200 ? "dense" : ""}`,
      { "aria-hidden": true },
      calls.map((call, place) =>
        el(`i.${call.outcome}`, {
          style: { "flex-grow": isTimed ? (1000 * call.seconds) / total : 1 },
          title: `${call.number}. ${call.tool}`,
          onclick: () => list.reveal(place, "center"),
        }),
      ),
    ),
    el("p.hint", `Calls in order${isTimed ? ", each as wide as the time it took" : ""}. Red ones failed.`),
  ];
}

function tracePane({ result: { effort }, work }) {
  if (!effort?.format) return el("p.empty", effort?.unreadable ?? "This submission has no trace.");
  if (!work?.trace) return absentNote();
  const { calls } = work.trace;
  const longest = largest(calls.map((call) => call.seconds));
  const list = longList(calls, 44, (call, place) => callRow(call, calls[place - 1], longest));
  const tools = Object.entries(effort.by_tool ?? {}).map(([tool, counts]) =>
    el("span.chip", dotted(tool, effortFacts({ calls: counts }))),
  );
  return el(
    "section.card",
    el("h3", "Tool calls", el("small", dotted(effortFacts(effort), effort.format))),
    calls.length
      ? [callStrip(calls, list), el(".chips", tools.slice(0, 20)), list]
      : el("p.empty", "The agent called no tool."),
    [...(effort.gaps ?? []), ...(effort.warnings ?? [])].map((note) => el("p.hint", note)),
    work.final && fold("Final message", () => el("pre", work.final)),
  );
}
