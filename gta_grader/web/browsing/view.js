// What the accessibility tree does not tell. It first scrolls by some windows, or to a position.
({ by, to }) => {
  const canScroll = (box) => box.scrollHeight > box.clientHeight + 1;
  let scroller = document.scrollingElement ?? document.documentElement;
  if (scroller && !canScroll(scroller)) {
    // Applications often scroll one large pane instead.
    const area = (box) => box.clientWidth * box.clientHeight;
    const isPane = (box) =>
      box.clientHeight > innerHeight / 3 && canScroll(box) && /auto|scroll/.test(getComputedStyle(box).overflowY);
    scroller = [...document.querySelectorAll("*")].filter(isPane).sort((a, b) => area(b) - area(a))[0] ?? scroller;
  }
  if (by || to) scroller?.scrollTo({ top: to ?? scroller.scrollTop + by * scroller.clientHeight, behavior: "instant" });
  const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = scroller ?? {};

  const edit = (field) => {
    if (field.options) {
      const chosen = [...field.selectedOptions];
      const marked = [...field.options].filter((option) => option.defaultSelected);
      const usual = marked.length || field.multiple ? marked : [field.options[0]];
      const isUsual = chosen.length === usual.length && chosen.every((option) => usual.includes(option));
      return isUsual ? null : chosen.map((option) => option.value);
    }
    if (/checkbox|radio/.test(field.type)) return field.checked === field.defaultChecked ? null : [field.value];
    return field.value === field.defaultValue ? null : [field.value];
  };
  const edits = (root) =>
    [...(root?.querySelectorAll("input, textarea, select, iframe, frame") ?? [])].flatMap((field) => {
      if ("contentDocument" in field) return edits(field.contentDocument);
      const values = edit(field);
      return values ? [[field.name, ...values]] : [];
    });

  return {
    scroll: Math.round(scrollTop),
    room: [scrollTop >= 1 && "up", scrollTop + clientHeight < scrollHeight - 1 && "down"].filter(Boolean),
    edits: JSON.stringify(edits(document)),
    loadedAt: performance.timeOrigin,
    size: document.getElementsByTagName("*").length,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0,
    failed: location.protocol === "chrome-error:",
  };
}
