// The frame that charts share.

/** Round steps from 0 to at least `most`. */
function ticksTo(most) {
  const unit = 10 ** Math.floor(Math.log10((most || 1) / 4));
  const step = unit * [1, 2, 5, 10].find((factor) => (most || 1) / (unit * factor) <= 5);
  return Array.from({ length: Math.ceil((most || 1) / step - NOISE) + 1 }, (_, place) =>
    Number((place * step).toPrecision(12)),
  );
}

/** Root Score upwards, against `xTicks`. `draw(x, y, width)` gives the marks. It is drawn anew for each width. */
function scoreChart({ label, xTicks, xText, xTitle, highest }, draw) {
  const holder = el(".chart");
  const [height, left, right, top, bottom, inset] = [280, 30, 4, 26, 44, 24];
  const yTicks = ticksTo(Math.max(highest, 1));
  new ResizeObserver(
    ([
      {
        contentRect: { width },
      },
    ]) => {
      if (!width) return;
      const x = (value) =>
        left + inset + ((value - xTicks[0]) / (xTicks.at(-1) - xTicks[0])) * (width - left - right - 2 * inset);
      const y = (value) => height - bottom - (value / yTicks.at(-1)) * (height - top - bottom);
      put(
        holder,
        svg(
          "svg",
          { width, height, role: "img", "aria-label": label },
          yTicks.map((tick) => [
            svg("line.grid", { x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
            svg("text.tick", { x: left - 10, y: y(tick) + 4, "text-anchor": "end" }, String(tick)),
          ]),
          xTicks.map((tick) =>
            svg("text.tick", { x: x(tick), y: height - bottom + 18, "text-anchor": "middle" }, xText(tick)),
          ),
          svg("text.tick", { x: 0, y: 11 }, "Root Score"),
          svg("text.tick", { x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle" }, xTitle),
          draw(x, y, width),
        ),
      );
    },
  ).observe(holder);
  return holder;
}

/** A dot on its interval, or a bar over what ungraded leaves leave open. */
function scorePoint(scores, at, y, title) {
  const bounds = scores.bounds.root_score;
  const interval = scores.intervals.root_score;
  const line = (name, [low, high]) => svg(name, { x1: at, x2: at, y1: y(low), y2: y(high) });
  return svg(
    "g",
    svg("title", title),
    interval && line("line.whisker", interval),
    isOpen(bounds) ? line("line.range", bounds) : svg("circle.dot", { cx: at, cy: y(bounds[0]), r: 5.5 }),
  );
}

const reachOf = (scores) => (scores.intervals.root_score ?? scores.bounds.root_score)[1];
const polyline = (name, corners) => svg(`polyline.${name}`, { points: corners.join(" ") });
