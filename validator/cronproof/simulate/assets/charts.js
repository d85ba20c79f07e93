// Drawing. Each outcome has a pattern as well as a colour.
const PATTERNS = {
  "on time": "M0 3H6",
  late: "M-1 1L1 -1M0 6L6 0M5 7L7 5",
  overlapping: "M0 1.5H6M0 4.5H6",
  replaced: "M-1 5L1 7M0 0L6 6M5 -1L7 1",
  "timed out": "M0 3H6M3 0V6",
  failed: "M0 0L6 6M0 6L6 0",
  hung: "M2 3H4",
};
const TICK_STEPS = [10, 30, 60, 120, 180, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200].concat(
  [1, 2, 7, 14, 28, 56, 91, 182, 364, 728, 1456].map((days) => days * 86400),
);
const MAX_TRACKS = 8;
const colour = (outcome) => `var(--${slug(outcome)})`;
const xOf = (instant) => ((instant - view.from) / (view.to - view.from)) * view.width;
const clampedX = (instant) => Math.min(Math.max(xOf(instant), -20), view.width + 20);
const box = (left, top, width, height) =>
  `M${left.toFixed(1)} ${top}h${width.toFixed(1)}v${height}h${(-width).toFixed(1)}z`;
const cross = (x, y, size) =>
  `M${x - size} ${y - size}L${x + size} ${y + size}M${x + size} ${y - size}L${x - size} ${y + size}`;

function definePatterns() {
  for (const [outcome, d] of Object.entries(PATTERNS)) {
    byId("patterns").append(
      svg(
        "pattern",
        { id: `fill-${slug(outcome)}`, width: 6, height: 6, patternUnits: "userSpaceOnUse" },
        svg("rect", { width: 6, height: 6, fill: colour(outcome), "fill-opacity": outcome === "on time" ? 1 : 0.16 }),
        svg("path", { d, stroke: colour(outcome), "stroke-width": outcome === "hung" ? 2 : 1.2, fill: "none" }),
      ),
    );
  }
}

function marks(outcome, d) {
  const look = outcome === "skipped" ? { class: "cross" } : { class: "mark", fill: `url(#fill-${slug(outcome)})` };
  return svg("path", { d, stroke: colour(outcome), "data-outcome": outcome, ...look });
}

const swatchOf = (shape) => svg("svg", { class: "swatch", width: 24, height: 14, "aria-hidden": true }, shape);
const swatch = (outcome) => swatchOf(marks(outcome, outcome === "skipped" ? cross(12, 7, 4) : box(1, 1, 22, 12)));

function ticks() {
  const least = ((view.to - view.from) * 84) / view.width;
  const step = TICK_STEPS.find((each) => each >= least) ?? TICK_STEPS.at(-1);
  const firstMonday = 4 * 86400;
  const found = new Set();
  let local = Math.floor((view.from + offsetAt(view.from) - firstMonday) / step) * step + firstMonday;
  for (; local <= view.to + offsetAt(view.to) + step; local += step) {
    for (const near of [local - 86400, local + 86400]) {
      const instant = local - offsetAt(near);
      if (instant + offsetAt(instant) === local && instant >= view.from && instant <= view.to) found.add(instant);
    }
  }
  return [...found].map((instant) => {
    const day = step >= 28 * 86400 ? dateText(instant) : dayText(instant);
    return [xOf(instant), clockText(instant) === "00:00" ? day : clockText(instant)];
  });
}

function axisChart() {
  const labels = view.ticks
    .filter(([x, text]) => x < view.width - 7 * text.length)
    .map(([x, text]) => svg("text", { x: x + 4, y: 14 }, text));
  return frame(20, "Time", labels);
}

function frame(height, description, shapes) {
  const grid = view.ticks.map(([x]) => `M${Math.round(x) + 0.5} 0v${height}`).join("");
  return svg(
    "svg",
    { width: view.width, height, role: "img", "aria-label": description },
    svg("path", { class: "grid", d: grid }),
    ...shapes,
  );
}

function eventShapes(events, height, labelled) {
  let labelsEnd = -Infinity;
  return events
    .toSorted((one, other) => one[0] - other[0])
    .flatMap(([start, end, label]) => {
      if (start > view.to || (end ?? start) < view.from) return [];
      const left = clampedX(start);
      const shape =
        end === null
          ? svg("path", { class: "moment", d: `M${left} 0v${height}` })
          : svg("path", { class: "event", d: box(left, 0, Math.max(clampedX(end) - left, 2), height) });
      if (!labelled || left < labelsEnd) return [shape];
      const x = Math.max(Math.min(left + 4, view.width - 6.2 * label.length), labelsEnd, 4);
      labelsEnd = x + 6.5 * label.length;
      return [shape, svg("text", { x, y: 13 }, label)];
    });
}

// Bars, in as many tracks as overlap needs, with a dotted line from each slot to its start.
function eachRun(runs, [first, last], size, hits) {
  const [paths, trackEnds] = [{}, []];
  let [waits, slots, backoffs, cuts, bottom] = ["", "", "", "", size.top + size.bar];
  const trackTop = (track) => size.top + track * (size.bar + 4);
  const held = (index) => runs.start[index] > runs.due[index] || Number.isNaN(runs.start[index]);
  const hasWaits = size.detailed && runs.due.subarray(first, last).some((_, index) => held(first + index));
  for (let index = first; index < last; index++) {
    const run = runAt(runs, index);
    const slotX = clampedX(run.due);
    // Slots that had to wait are drawn on a line of their own, above the bars.
    const waitY = hasWaits ? size.top + 6 : size.top + size.bar / 2;
    if (run.outcome === "skipped") {
      paths.skipped = (paths.skipped ?? "") + cross(slotX, waitY, size.detailed ? 4 : 3);
      hits.push({ left: slotX - 5, right: slotX + 5, y: waitY, run });
      continue;
    }
    let track = trackEnds.findIndex((end) => end <= run.start);
    if (track < 0) track = trackEnds.length < size.tracks ? trackEnds.length : index % size.tracks;
    trackEnds[track] = run.end;
    const [left, top] = [clampedX(run.start), trackTop(track) + (hasWaits ? 18 : 0)];
    const width = Math.max(clampedX(run.end) - left - (size.detailed ? 2 : 0), 1);
    // In a fleet's thin rows, bars are too narrow for patterns, so height tells trouble too.
    const height = size.detailed || run.outcome !== "on time" ? size.bar : size.bar / 2;
    paths[run.outcome] = (paths[run.outcome] ?? "") + box(left, top + size.bar - height, width, height);
    if (size.detailed && width > 8 && !SUCCESSES.has(run.outcome))
      cuts += `M${left + width - 1} ${top - 2}v${size.bar + 4}`;
    if (hasWaits && run.start > run.due) {
      slots += `M${slotX} ${waitY - 4}v8`;
      waits += `M${slotX} ${waitY}H${left}V${top}`;
    }
    for (let gap = 0; gap < run.backoffs.length; gap += 2) {
      const [from, to] = run.backoffs.slice(gap, gap + 2).map((offset) => clampedX(run.start + offset));
      backoffs += box(from, top + 1, to - from, size.bar - 2);
    }
    hits.push({ left: left - 2, right: left + width + 2, y: top + size.bar / 2, run });
    bottom = Math.max(bottom, top + size.bar);
  }
  const shapes = Object.entries(paths).map(([outcome, d]) => marks(outcome, d));
  shapes.push(
    ...Object.entries({ wait: waits, tick: slots, backoff: backoffs, cut: cuts }).map(([name, d]) =>
      svg("path", { class: name, d }),
    ),
  );
  return { shapes, bottom };
}

// A box for each stretch of columns that hold runs, or crosses far enough apart to be read.
function stripOf(columns, outcome, top, height) {
  let d = "";
  for (let column = 0; column < columns.length; column++) {
    if (!columns[column]) continue;
    const first = column;
    if (outcome === "skipped") {
      d += cross(first * 2 + 1, top + height / 2, 3);
      column += 4;
    } else {
      while (columns[column + 1]) column++;
      d += box(first * 2, top, (column - first) * 2 + 1, height);
    }
  }
  return d;
}

// Too many runs to tell apart: a strip for each outcome shows where it occurs, so one bad run still shows.
function runsByOutcome(runs, [first, last], size, hits) {
  const columns = Math.ceil(view.width / 2);
  const counts = {};
  for (let index = first; index < last; index++) {
    const column = Math.min(Math.max(Math.floor(xOf(runs.due[index]) / 2), 0), columns - 1);
    (counts[outcomeAt(runs, index)] ??= new Uint32Array(columns))[column]++;
  }
  const shapes = [];
  let [top, bottom] = [size.top, size.top];
  for (const outcome of data.outcomes.filter((each) => counts[each])) {
    const height = size.detailed ? 12 : outcome === "on time" ? size.bar / 2 : size.bar;
    const y = size.detailed ? top + 15 : size.top + size.bar - height;
    shapes.push(marks(outcome, stripOf(counts[outcome], outcome, y, height)));
    const total = counts[outcome].reduce((sum, each) => sum + each);
    if (size.detailed) shapes.push(svg("text", { x: 4, y: top + 11 }, `${number(total)} ${outcome}`));
    [top, bottom] = [top + 31, y + height];
  }
  const describe = (x) =>
    Object.entries(counts)
      .map(([outcome, each]) => [outcome, each[Math.floor(x / 2)]])
      .filter(([, runsHere]) => runsHere)
      .map(([outcome, runsHere]) => `${number(runsHere)} ${outcome}`)
      .join("\n");
  hits.push({ left: 0, right: view.width, y: 0, describe });
  return { shapes, bottom };
}

function runText(run) {
  const times = Number.isNaN(run.start) ? "" : `${timeText(run.start, run.due)} to ${timeText(run.end, run.due)}`;
  return [`${run.manual ? "Manual run" : "Slot"} ${timeText(run.due)}: ${run.label}`, times, run.why]
    .filter(Boolean)
    .join("\n");
}

// Returns the chart, and a function from a point in it to its tooltip.
function timelineChart(row, leastHeight) {
  const [runs, hits, detailed] = [runsOf(row), [], !data.fleet];
  const events = [...data.events, ...runs.suspensions.map(([start, end]) => [start, end ?? data.last, "suspended"])];
  const size = detailed
    ? { top: events.length ? 20 : 12, bar: 20, tracks: MAX_TRACKS, detailed }
    : { top: 3, bar: 13, tracks: 1 };
  const range = rangeInView(runs);
  const draw = range[1] - range[0] > view.width / 5 ? runsByOutcome : eachRun;
  const { shapes, bottom } = draw(runs, range, size, hits);
  const alerts = runs.overdue.filter(([start, end]) => start <= view.to && (end ?? Infinity) >= view.from);
  const height = detailed ? Math.max(bottom + (alerts.length ? 34 : 12), leastHeight) : 21;
  const bars = alerts.map(([start, end]) =>
    box(clampedX(start), height - 3, Math.max(clampedX(end ?? data.last) - clampedX(start), 2), 3),
  );
  if (alerts.length) shapes.push(svg("path", { class: "overdue", d: bars.join("") }));
  if (alerts.length && detailed) {
    const x = Math.min(Math.max(xOf(alerts[0][0]), 4), view.width - 150);
    shapes.push(svg("text", { class: "overdue", x, y: height - 8 }, "CronJobOverdue fires"));
  }
  const tooltip = (x, y) => {
    const near = hits
      .filter((hit) => hit.left <= x && x <= hit.right)
      .sort((one, other) => Math.abs(one.y - y) - Math.abs(other.y - y))[0];
    return near && (near.run ? runText(near.run) : near.describe(x));
  };
  return [
    frame(height, `${row.label}: ${row.summary}`, [...eventShapes(events, height, detailed), ...shapes]),
    tooltip,
  ];
}

function loadText(name, value) {
  if (name === "pods") return `${number(value)} Pods`;
  if (name === "cpu") return `${number(value / 1000)} cores`;
  return value >= 2 ** 30 ? `${(value / 2 ** 30).toFixed(1)} GiB` : `${Math.round(value / 2 ** 20)} MiB`;
}

function loadChart(load) {
  const height = 84;
  const top = load.samples.reduce((most, each) => Math.max(most, each), 1);
  const perPixel = (view.to - view.from) / view.width / data.fleet.step;
  const sampleAt = (x) => (view.from - data.start) / data.fleet.step + Math.max(x, 0) * perPixel;
  // The highest sample under each pixel, so that zooming out hides no peak. From afar, the line takes
  // whole hours, or it would only flicker with the hourly rhythm that most fleets have.
  const hours = perPixel > 1 ? 60 * Math.ceil(perPixel / 20) : 1;
  const level = (samples, x, unit = 1) =>
    Math.max(0, ...samples.slice(Math.floor(sampleAt(x) / unit) * unit, Math.ceil(sampleAt(x + 1) / unit) * unit));
  const outline = (samples, unit) => {
    let d = `M-2 ${height}`;
    for (let x = -2; x < view.width + 2; x++) {
      d += `V${(height - (level(samples, Math.max(x, 0), unit) / top) * (height - 8)).toFixed(1)}h1`;
    }
    return `${d}V${height}`;
  };
  const shapes = [
    ...eventShapes(data.events, height, load.name === "pods"),
    svg("path", { class: "area", d: outline(load.samples, 1) }),
  ];
  if (load.spreadSamples) shapes.push(svg("path", { class: "lowered", d: outline(load.spreadSamples, hours) }));
  const tooltip = (x) =>
    [
      timeText(data.start + Math.floor(sampleAt(x)) * data.fleet.step),
      loadText(load.name, level(load.samples, x)),
      load.spreadSamples && `${loadText(load.name, level(load.spreadSamples, x))} with the suggestions`,
    ]
      .filter(Boolean)
      .join("\n");
  return [frame(height, `${load.title}, peak ${load.peak}`, shapes), tooltip];
}
