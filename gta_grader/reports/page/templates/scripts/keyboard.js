// Shortcuts. A control with `data-key` is pressed by that key.

const VIEW_KEYS = { 1: "#overview", 2: "#tasks", 3: "#checkpoints", 4: "#review" };
const SHORTCUTS = [
  ["1 2 3 4", "Overview, tasks, checkpoints, review"],
  ["/", "Search"],
  ["J K", "Next or previous row"],
  ["Enter", "Open the row"],
  ["N P", "Next or previous task"],
  ["A X", "Agree with or overrule the verdict in the row"],
  ["Esc", "Back to the tasks"],
  ["T", "Light or dark"],
  ["?", "This list"],
];

function showHelp() {
  showDialog(
    "Keyboard",
    definitions(SHORTCUTS.map(([keys, what]) => [keys.split(" ").map((key) => el("kbd", key)), what])),
  );
}

const focusedRow = () => document.activeElement.closest("[data-index]");

function stepThrough(step) {
  if (!activeList?.isConnected) return;
  const row = focusedRow();
  const inView = [...activeList.querySelectorAll("[data-index]")].find(
    (one) => one.getBoundingClientRect().top > byId("views").offsetHeight,
  );
  activeList.reveal(row ? Number(row.dataset.index) + step : Number(inView?.dataset.index ?? 0));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const press = (scope) => scope?.querySelector(`[data-key="${key}"]`)?.click();
  if (byId("dialog").open) return key.startsWith("Arrow") && press(byId("dialog"));
  if (event.target.matches("input, select")) {
    if (key === "Escape" || (key === "Enter" && event.target.matches("input"))) {
      event.preventDefault();
      (focusedRow() ?? byId("view")).focus({ preventScroll: true });
    }
    return;
  }
  const label = () => press(document.activeElement.closest(".body") ?? focusedRow());
  const actions = {
    "/": () => (byId("search") ? byId("search").focus() : showView("#tasks").then(() => byId("search").focus())),
    "?": showHelp,
    t: switchTheme,
    j: () => stepThrough(1),
    k: () => stepThrough(-1),
    a: label,
    x: label,
    n: () => press(document),
    p: () => press(document),
    Escape:
      currentRoute().view === "task" &&
      (() => {
        location.hash = listAddress;
      }),
    Enter:
      event.target.matches("div[data-index]") &&
      (() => event.target.querySelector("a.about, .toggle, summary, p > a")?.click()),
  };
  const action = VIEW_KEYS[key]
    ? () => {
        location.hash = VIEW_KEYS[key];
      }
    : actions[key];
  if (!action) return;
  event.preventDefault();
  action();
}
