// A long list, of which only the blocks near the window exist.

const LIST_BLOCK = 30;
// The list that J and K move through.
let activeList = null;

/** `render(item, index)` gives a row of about `height` pixels. */
function longList(items, height, render) {
  const blocks = [];
  const draw = (block) => {
    if (block.firstChild) return;
    put(
      block,
      items.slice(block.start, block.start + LIST_BLOCK).map((item, place) => {
        const row = render(item, block.start + place);
        row.dataset.index = block.start + place;
        if (row.tagName !== "A") row.tabIndex = -1;
        return row;
      }),
    );
    block.style.height = "";
  };
  const clear = (block) => {
    if (!block.firstChild || !block.offsetHeight || block.contains(document.activeElement)) return;
    block.style.height = `${block.offsetHeight}px`;
    put(block);
  };
  const watcher = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) (isIntersecting ? draw : clear)(target);
    },
    { rootMargin: "1200px 0px" },
  );
  for (let start = 0; start < items.length; start += LIST_BLOCK) {
    const style = { height: `${height * Math.min(LIST_BLOCK, items.length - start)}px` };
    blocks.push(Object.assign(el("div", { style }), { start }));
  }
  // A list of a few screens stays whole, so that the browser can search and print it.
  if (blocks.length <= 5) blocks.forEach(draw);
  else {
    draw(blocks[0]);
    blocks.forEach((block) => watcher.observe(block));
  }
  const list = el(".list", blocks);
  list.reveal = (index, where = "nearest") => {
    if (index < 0 || index >= items.length) return null;
    const number = Math.floor(index / LIST_BLOCK);
    blocks.slice(Math.max(number - 1, 0), number + 2).forEach(draw);
    const row = blocks[number].children[index % LIST_BLOCK];
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: where });
    return row;
  };
  return (activeList = list);
}
