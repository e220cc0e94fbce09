// What is shown stands in the address, as `#view?key=value`, so that any state can be linked to.

function currentRoute() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

function address(view, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return query ? `#${view}?${query}` : `#${view}`;
}

const changedAddress = (changes) => address(currentRoute().view, { ...currentRoute().params, ...changes });
/** For a view that redraws itself. It adds nothing to the history. */
const noteInAddress = (changes) => history.replaceState(null, "", changedAddress(changes));

function rowParams(row, prefix = "") {
  const params = { run: row?.run.name, trial: row?.trial > 1 && row.trial, round: row?.round > 1 && row.round };
  return Object.fromEntries(Object.entries(params).map(([key, value]) => [prefix + key, value]));
}

function rowNamed(task, params, prefix = "") {
  const [run, trial = 1, round = 1] = ["run", "trial", "round"].map((key) => params[prefix + key]);
  return task.rows.find((row) => row.run.name === run && row.trial === Number(trial) && row.round === Number(round));
}

const taskAddress = (task, row, more = {}) => address("task", { id: task.id, ...rowParams(row), ...more });

/** Runs once the view that is being built stands in the page. */
const whenShown = (action) => byId("view").addEventListener("shown", action, { once: true });
