// The selected row's facts, and its runs a page at a time.
const PAGE_SIZE = 50;
const selection = { row: null, page: 0 };
const tableRow = (...cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, ...[cell].flat())));

function select(row) {
  selection.row?.button.setAttribute("aria-pressed", false);
  selection.row = row;
  row.button.setAttribute("aria-pressed", data.rows.length > 1);
  byId("selected").textContent = data.fleet ? row.label : `Each slot under ${row.label}`;
  byId("facts").replaceChildren(...row.facts.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
  const counts = Object.entries(data.timelines[row.timeline].counts).filter(([, runs]) => runs);
  byId("outcome").replaceChildren(
    html("option", { value: "" }, "any"),
    ...counts.map(([outcome, runs]) => html("option", { value: outcome }, `${outcome} (${number(runs)})`)),
  );
  listRuns(0);
}

function listRuns(page) {
  const [runs, wanted] = [runsOf(selection.row), byId("outcome").value];
  const [first, last] = rangeInView(runs);
  const matching = [];
  for (let index = first; index < last; index++) {
    const inView = (runs.end[index] || runs.due[index]) >= view.from;
    if (inView && (!wanted || outcomeAt(runs, index) === wanted)) matching.push(index);
  }
  selection.page = page;
  const shown = matching.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map((index) => runAt(runs, index));
  byId("runs").tBodies[0].replaceChildren(
    ...shown.map((run) =>
      tableRow(
        timeText(run.due) + (run.manual ? " (manual)" : ""),
        timeText(run.start, run.due),
        timeText(run.end, run.due),
        [swatch(run.outcome), run.label],
        run.why,
      ),
    ),
  );
  const before = page * PAGE_SIZE;
  byId("shown").textContent = shown.length
    ? `${number(before + 1)} to ${number(before + shown.length)} of ${number(matching.length)} in view`
    : "None in view";
  byId("previous").disabled = page === 0;
  byId("next").disabled = before + shown.length >= matching.length;
}

function showSuggestions() {
  byId("spread").hidden = false;
  byId("advice").textContent = `${data.fleet.remark} ${data.fleet.advice}`;
  byId("moves").hidden = !data.fleet.moves.length;
  byId("moves").tBodies[0].append(...data.fleet.moves.map((move) => tableRow(...move)));
}
