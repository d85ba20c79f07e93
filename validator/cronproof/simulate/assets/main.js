// Builds the page and keeps it in step with the time range in view.
const plots = new Map(); // from each plot's element to how it is drawn
const onScreen = new Set();

function paint(element) {
  const plot = plots.get(element);
  if (!plot.stale || !view.width) return;
  element.replaceChildren();
  const [chart, tooltip] = plot.draw(element.clientHeight);
  element.append(chart);
  Object.assign(plot, { stale: false, tooltip });
}

// A fleet's rows are drawn only as they scroll into sight.
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      onScreen[isIntersecting ? "add" : "delete"](target);
      if (isIntersecting) paint(target);
    }
  },
  { root: byId("rows"), rootMargin: "120px" },
);

function addPlot(element, draw, lazily = false) {
  plots.set(element, { draw, stale: true });
  if (lazily) watcher.observe(element);
  else onScreen.add(element);
  return element;
}

function show(from, to) {
  const length = Math.round(Math.min(Math.max(to - from, 60), data.last - data.start));
  view.from = Math.round(Math.min(Math.max(from, data.start), data.last - length));
  view.to = view.from + length;
  view.width = byId("axis").clientWidth;
  view.ticks = ticks();
  byId("range").textContent = `${timeText(view.from)} to ${timeText(view.to, view.from)}, ${data.zone}`;
  byId("earlier").disabled = view.from === data.start;
  byId("later").disabled = view.to === data.last;
  byId("zoom-out").disabled = byId("zoom-all").disabled = length === data.last - data.start;
  for (const plot of plots.values()) plot.stale = true;
  onScreen.forEach(paint);
  listRuns(0);
}

function addRow(row) {
  const overdue = data.timelines[row.timeline].overdue.length;
  const label = data.fleet
    ? [row.label]
    : [
        html("b", {}, row.label),
        ...row.summary.split(", ").map((part) => html("small", {}, part)),
        overdue ? html("small", { class: "alert" }, "CronJobOverdue fires") : "",
      ];
  row.button = html(
    "button",
    { class: "label", title: `${row.label}: ${row.summary}`, "aria-pressed": false },
    ...label,
  );
  row.button.onclick = () => {
    select(row);
    if (data.fleet) byId("details").scrollIntoView({ block: "nearest" });
  };
  const plot = addPlot(html("div", { class: "plot" }), (height) => timelineChart(row, height), Boolean(data.fleet));
  byId("rows").append((row.element = html("div", { class: "row" }, row.button, plot)));
}

function addLoad(load) {
  const card = html(
    "button",
    { class: "peak", title: "Zoom to this peak" },
    html("span", {}, `${load.title} at the peak`),
    html("strong", {}, load.peak),
    html("small", {}, load.when),
    load.lowered ? html("span", {}, html("b", {}, load.lowered), " with the suggestions") : "",
  );
  card.disabled = load.peakAt === null;
  card.onclick = () => show(load.peakAt - 1800, load.peakAt + 5400);
  byId("peaks").append(card);
  const key = load.lowered ? html("small", {}, "Line: the highs with the suggestions") : "";
  const label = html("div", { class: "label" }, html("b", {}, load.title), html("small", {}, `Peak ${load.peak}`), key);
  byId("loads").append(
    html(
      "div",
      { class: "row" },
      label,
      addPlot(html("div", { class: "plot" }), () => loadChart(load)),
    ),
  );
}

function filterRows() {
  const wanted = byId("filter").value.trim().toLowerCase();
  for (const row of data.rows) {
    const { counts, runs, overdue } = data.timelines[row.timeline];
    const calm = counts["on time"] === runs.length / 4 && !overdue.length;
    row.element.hidden =
      !`${row.label} ${row.schedule}`.toLowerCase().includes(wanted) || (calm && byId("troubled").checked);
  }
  const shown = data.rows.filter((row) => !row.element.hidden).length;
  byId("matches").textContent = `${number(shown)} of ${number(data.rows.length)}. Select a name to list its runs.`;
}

function addLegend() {
  const any = (test) => data.timelines.some(test);
  const entries = data.outcomes
    .filter((outcome) => any(({ counts }) => counts[outcome]))
    .map((outcome) => [swatch(outcome), outcome]);
  const add = (name, d, text) => entries.push([swatchOf(svg("path", { class: name, d })), text]);
  if (!data.fleet && any(({ counts }) => counts.late)) add("wait", "M1 4H22V13", "from the slot to its start");
  if (data.events.some(([, end]) => end) || any(({ suspensions }) => suspensions.length))
    add("event", box(0, 0, 24, 14), "controller down, or suspended");
  if (any(({ overdue }) => overdue.length)) add("overdue", box(0, 10, 24, 3), "CronJobOverdue fires");
  byId("legend").append(...entries.map((entry) => html("li", {}, ...entry)));
}

function followPointer() {
  const [timeline, tooltip, brush] = ["timeline", "tooltip", "brush"].map(byId);
  const instantAt = (x) =>
    view.from + ((x - byId("axis").getBoundingClientRect().left) / view.width) * (view.to - view.from);
  const place = (element, sizes) =>
    Object.entries(sizes).forEach(([name, size]) => (element.style[name] = `${size}px`));
  let dragStart = null;
  timeline.onpointerdown = (event) =>
    (dragStart = event.button === 0 && event.target.closest(".plot") ? event.clientX : null);
  window.onpointermove = (event) => {
    if (dragStart !== null) {
      const { top, height } = timeline.getBoundingClientRect();
      place(brush, {
        left: Math.min(dragStart, event.clientX),
        width: Math.abs(event.clientX - dragStart),
        top,
        height,
      });
    }
    brush.hidden = dragStart === null;
    const element = event.target.closest?.(".plot");
    const bounds = element?.getBoundingClientRect();
    const text = brush.hidden && plots.get(element)?.tooltip?.(event.clientX - bounds.left, event.clientY - bounds.top);
    tooltip.hidden = !text;
    tooltip.textContent = text || "";
    place(tooltip, { left: Math.max(0, Math.min(event.clientX + 14, innerWidth - 380)), top: event.clientY + 16 });
  };
  window.onpointerup = window.onpointercancel = (event) => {
    if (dragStart !== null && event.type === "pointerup" && Math.abs(event.clientX - dragStart) > 5) {
      const [from, to] = [dragStart, event.clientX].sort((one, other) => one - other).map(instantAt);
      const unit = to - from > 600 ? 60 : 1;
      show(Math.floor(from / unit) * unit, Math.ceil(to / unit) * unit);
    }
    [dragStart, brush.hidden] = [null, true];
  };
}

function wireControls() {
  const move = (before, after) => () =>
    show(view.from + before * (view.to - view.from), view.to + after * (view.to - view.from));
  byId("earlier").onclick = move(-0.5, -0.5);
  byId("later").onclick = move(0.5, 0.5);
  byId("zoom-in").onclick = move(0.25, -0.25);
  byId("zoom-out").onclick = move(-0.5, 0.5);
  byId("zoom-all").onclick = () => show(data.start, data.last);
  byId("outcome").onchange = () => listRuns(0);
  byId("previous").onclick = () => listRuns(selection.page - 1);
  byId("next").onclick = () => listRuns(selection.page + 1);
  byId("filter").oninput = byId("troubled").onchange = filterRows;
  new ResizeObserver(() => byId("axis").clientWidth !== view.width && requestAnimationFrame(move(0, 0))).observe(
    byId("axis"),
  );
}

document.title = `${data.title} - cronproof simulate`;
byId("title").textContent = data.title;
byId("subtitle").textContent = data.subtitle;
byId("notes").append(
  ...[...data.notes, ...data.leftOut.map((text) => `Left out: ${text}`)].map((text) => html("li", {}, text)),
);
definePatterns();
addPlot(byId("axis"), () => [axisChart()]);
data.rows.forEach(addRow);
if (data.fleet) {
  document.body.classList.add("fleet");
  byId("search").hidden = false;
  data.fleet.loads.forEach(addLoad);
  showSuggestions();
  filterRows();
}
addLegend();
select(data.rows.find((row) => row.label === "Forbid") ?? data.rows[0]);
show(data.start, data.last);
followPointer();
wireControls();
