// What keeps a person from taking a step on the first of these elements, if anything.
([element], { click, fill, select, text }) => {
  if (!element) return "nothing visible matches";
  const control = element.control ?? element;
  if (control.matches(":disabled") || control.closest("[aria-disabled=true]")) return "it is disabled";
  if (fill && control.readOnly) return "it is read-only";
  if (select && control.options) {
    const options = [...control.options];
    const chosen = options.find((option) => option.value === text || option.label === text);
    const labels = options.slice(0, 20).map((option) => JSON.stringify(option.label.slice(0, 60)));
    if (!chosen) return `it has no such option; its options: ${labels.join(", ") || "none"}${options.length > 20 ? ", …" : ""}`;
    if (chosen.matches(":disabled")) return "that option is disabled";
  }
  if (!click) return null;
  const target = element.closest("button, a, label") ?? element;
  const topmost = () => {
    const { x, y, width, height } = element.getClientRects()[0] ?? element.getBoundingClientRect();
    return element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  };
  if (target.contains(topmost())) return null;
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const cover = topmost();
  if (!cover || target.contains(cover) || cover.closest("label")?.control === element) return null;
  return `it is covered by ${cover.localName}${cover.id ? `#${cover.id}` : [...cover.classList].map((name) => `.${name}`).join("")}`.slice(0, 200);
}
