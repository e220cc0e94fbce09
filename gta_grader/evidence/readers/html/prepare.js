// Runs before the page's own scripts. Gives the grader a way to wait until the page has come to rest.
(() => {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];
  window.print = () => {};

  const { setTimeout: later, clearTimeout: cancel, fetch: request } = window;
  const now = performance.now.bind(performance);
  const timers = new Map();
  let requests = 0;
  window.setTimeout = (action, delay = 0, ...rest) => {
    const id = later(action, delay, ...rest);
    timers.set(id, delay);
    later(() => timers.delete(id), delay);
    return id;
  };
  window.clearTimeout = (id) => (timers.delete(id), cancel(id));
  window.fetch = (...rest) => (requests++, request(...rest).finally(() => requests--));
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (...rest) {
    requests++;
    this.addEventListener("loadend", () => requests--);
    return send.apply(this, rest);
  };

  const frame = () => new Promise((done) => requestAnimationFrame(() => later(done)));

  // Waits for timers and animations of up to `patience` ms. Longer ones, such as a notice that fades, stay as they are.
  async function rest(patience) {
    const deadline = now() + patience + 200;
    let changed = now() - 20;
    const watcher = new MutationObserver(() => (changed = now()));
    watcher.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    const isBusy = () => now() - changed < 60 || [...timers.values()].some((delay) => delay <= patience);
    do await frame();
    while (requests ? now() < deadline + 5000 : isBusy() && now() < deadline);
    watcher.disconnect();
    for (const animation of document.getAnimations()) {
      if (animation.effect?.getComputedTiming().endTime <= 2 * patience && animation.playbackRate) animation.finish();
    }
    await document.fonts.ready;
  }

  // Much text fades in only once it has been scrolled to.
  async function scrollThrough() {
    const height = document.documentElement.scrollHeight;
    if (height <= innerHeight || !document.scripts.length) return false;
    for (let top = 0; top < height; top += Math.max(innerHeight * 0.7, height / 60)) {
      scrollTo({ top, behavior: "instant" });
      await frame();
      await frame();
    }
    scrollTo({ top: 0, behavior: "instant" });
    return true;
  }

  Object.defineProperty(window, "__grader", { value: Object.freeze({ rest, scrollThrough }) });
})();
