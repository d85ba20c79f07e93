// The data, and helpers for elements and times. Text reaches the page only as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const view = { from: data.start, to: data.last, width: 0 };
const SUCCESSES = new Set(["on time", "late", "overlapping"]);
const byId = (id) => document.getElementById(id);
const slug = (outcome) => outcome.replace(" ", "-");
const number = (value) => value.toLocaleString("en-US");

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(byId("patterns").namespaceURI, tag), attributes, children);

// Times are shown with the offsets that the simulation used, not with the browser's own zone data.
const offsetAt = (instant) => data.offsets.findLast(([since]) => since <= Math.max(instant, 0))[1];
const wall = (instant) => new Date((instant + offsetAt(instant)) * 1000);
const dateText = (instant) => wall(instant).toISOString().slice(0, 10);
const clockText = (instant) =>
  wall(instant)
    .toISOString()
    .slice(11, instant % 60 ? 19 : 16);
const dayText = (instant) => wall(instant).toUTCString().slice(0, 11).replace(",", "");

function timeText(instant, beside) {
  if (!Number.isFinite(instant)) return "\u2013";
  const sameDay = beside !== undefined && dateText(instant) === dateText(beside);
  const clockChanges = offsetAt(instant - 7200) !== offsetAt(instant + 7200);
  const offset = offsetAt(instant) / 3600;
  const suffix = clockChanges ? ` (UTC${offset < 0 ? "" : "+"}${offset})` : "";
  return `${sameDay ? "" : dateText(instant) + " "}${clockText(instant)}${suffix}`;
}

function durationText(seconds) {
  let text = "";
  for (const [unit, size] of [
    ["d", 86400],
    ["h", 3600],
    ["m", 60],
    ["s", 1],
  ]) {
    if (seconds >= size) text += Math.floor(seconds / size) + unit;
    seconds %= size;
  }
  return text || "0s";
}

// The index of the first value that is not below `target`.
function lowerBound(values, target) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < target) low = middle + 1;
    else high = middle;
  }
  return low;
}

// A row's runs as columns, decoded on first use. `start` is NaN if skipped, and `end` Infinity if hung.
function runsOf(row) {
  const timeline = data.timelines[row.timeline];
  if (timeline.due) return timeline;
  const size = timeline.runs.length / 4;
  for (const name of ["due", "start", "end", "reach"]) timeline[name] = new Float64Array(size);
  let [due, reach] = [data.start, 0];
  for (let index = 0; index < size; index++) {
    const [wait, length] = [timeline.runs[index * 4 + 1], timeline.runs[index * 4 + 2]];
    timeline.due[index] = due += timeline.runs[index * 4];
    timeline.start[index] = wait < 0 ? NaN : due + wait;
    timeline.end[index] = wait < 0 ? NaN : length < 0 ? Infinity : due + wait + length;
    timeline.reach[index] = reach = Math.max(reach, wait < 0 ? due : timeline.end[index]);
  }
  return timeline;
}

const outcomeAt = (runs, index) => data.kinds[runs.runs[index * 4 + 3]][0];
const rangeInView = (runs) => [lowerBound(runs.reach, view.from), lowerBound(runs.due, view.to + 1)];

function runAt(runs, index) {
  const [outcome, reason, attempts, manual] = data.kinds[runs.runs[index * 4 + 3]];
  const [due, start, end] = [runs.due[index], runs.start[index], runs.end[index]];
  const label = outcome === "late" ? `late by ${durationText(start - due)}` : outcome;
  const why = attempts > 1 && !SUCCESSES.has(outcome) ? `${reason} (${attempts} attempts)` : reason;
  return { due, start, end, outcome, label, why, manual, backoffs: runs.backoffs[index] ?? [] };
}
