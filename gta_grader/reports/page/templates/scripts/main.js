// Shows the view that the address names.

const VIEWS = new Map([
  ["overview", overviewView],
  ["tasks", tasksView],
  ["checkpoints", checkpointsView],
  ["task", taskView],
  ["review", reviewView],
]);
// By address, so that going back returns to the same place.
const scrolled = new Map();
let shownTask = null;
let viewTurn = 0;

async function showView(to) {
  if (to) history.pushState(null, "", to);
  const own = ++viewTurn;
  const { view, params } = currentRoute();
  const content = await (VIEWS.get(view) ?? overviewView)(params);
  if (own !== viewTurn) return;
  // Another run or tab of the same task keeps its place.
  const top =
    view === "task" && shownTask === params.id ? scrollY : view === "task" ? 0 : (scrolled.get(location.hash) ?? 0);
  shownTask = view === "task" ? params.id : null;
  byId("dialog").close();
  put(byId("view"), content).focus({ preventScroll: true });
  scrollTo(0, top);
  byId("view").dispatchEvent(new Event("shown"));
  document.title = dotted(shownTask, "Grading report");
  for (const link of byId("views").children)
    link.ariaCurrent = link.hash === `#${view === "task" ? "tasks" : view}` ? "page" : null;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  remember("theme", (dataset.theme = isDark ? "light" : "dark"));
}

if (remembered("theme")) document.documentElement.dataset.theme = remembered("theme");
history.scrollRestoration = "manual";
byId("theme").addEventListener("click", switchTheme);
byId("help").addEventListener("click", showHelp);
byId("dialog").addEventListener("click", (event) => event.target === byId("dialog") && byId("dialog").close());
addEventListener("keydown", onKey);
// Another tab may hold the same page.
addEventListener("storage", loadLabels);
addEventListener("hashchange", (event) => {
  scrolled.set(new URL(event.oldURL).hash, scrollY);
  showView();
});
loadLabels();
showView();
