// Runs first in every document. It tells when a page has settled, and keeps the page's own timers out of an action:
// those that the action did not start wait until it is over, so that their requests are not taken for its own.
(() => {
  // A timer that is due later than this many ms after its cause belongs to the background.
  const AFTER_LOADING = 500;
  const AFTER_INPUT = 1500; // Most debounced saves come sooner.
  const LONGEST = 1000; // The wait for animations and changes to the DOM.
  const { setTimeout, setInterval, clearTimeout } = window;
  const now = Date.now;

  const frame = () =>
    new Promise((done) => {
      requestAnimationFrame(done);
      setTimeout(done, 200); // A document that is not being drawn has no frames.
    });
  const isEnding = (animation) =>
    animation.playState === "running" && animation.effect?.getComputedTiming().endTime <= LONGEST;

  const own = {
    turn: 0,
    spell: 0, // Only the latest is waited for.
    isActing: false,
    isPatient: false,
    soon: AFTER_LOADING,
    elapsed: 0, // Along the chain of timers that is running.
    roots: new Set(), // Documents and shadow trees: an observer of one sees none of the others.
    due: new Set(),
    waiting: new Map(),
    begin(isPatient) {
      this.turn++;
      this.isActing = true;
      this.isPatient = isPatient;
      this.soon = AFTER_INPUT;
      this.due.clear();
    },
    end() {
      this.isActing = false;
      for (const [timer, run] of this.waiting) {
        this.waiting.delete(timer);
        run();
      }
    },
    async quiet() {
      const spell = ++this.spell;
      let calm = 0;
      const observer = new MutationObserver(() => (calm = -1));
      for (const weak of this.roots) {
        const root = weak.deref();
        if (root) observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
        else this.roots.delete(weak);
      }
      const began = now();
      for (let limit = LONGEST; calm < 2 && now() < began + limit && spell === this.spell; calm++) {
        if (this.due.size) limit = this.soon + LONGEST;
        await frame();
        if (this.due.size || document.getAnimations().some(isEnding)) calm = -1;
      }
      observer.disconnect();
      if (spell === this.spell) this.due.clear();
    },
  };
  let watch = own;
  try {
    watch = top.gtaWatch ?? own;
  } catch {} // A frame from another origin.
  Object.defineProperty(window, "gtaWatch", { value: watch });

  watch.roots.add(new WeakRef(document));
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    watch.roots.add(new WeakRef(root));
    return root;
  };

  const timers = new Map();
  const watched = (start, repeats) =>
    function (callback, delay, ...values) {
      if (typeof callback !== "function") return start(callback, delay, ...values);
      const timer = { turn: watch.turn, elapsed: watch.elapsed + Math.max(Number(delay) || 0, 4) };
      const run = () => {
        watch.due.delete(timer);
        // An action that awaits a late write may need the page's intervals, but not a retry of the one that was stopped.
        const isOlder = timer.turn !== watch.turn;
        const mustWait = watch.isPatient ? isOlder && !repeats : isOlder || timer.elapsed > watch.soon;
        if (watch.isActing && mustWait) return watch.waiting.set(timer, run);
        if (!repeats) timers.delete(id);
        watch.elapsed = timer.elapsed;
        try {
          callback.apply(window, values);
        } catch (error) {
          reportError(error);
        }
        watch.elapsed = 0;
      };
      const id = start(run, delay);
      timers.set(id, timer);
      if (timer.elapsed <= watch.soon) watch.due.add(timer);
      return id;
    };
  window.setTimeout = watched(setTimeout, false);
  window.setInterval = watched(setInterval, true);
  window.clearTimeout = window.clearInterval = (id) => {
    watch.due.delete(timers.get(id));
    watch.waiting.delete(timers.get(id));
    timers.delete(id);
    clearTimeout(id);
  };

  // What a page reports as it is left is a beacon, by whichever means.
  const { fetch } = window;
  const isLeaving = () => /^(beforeunload|pagehide|visibilitychange|unload)$/.test(window.event?.type);
  window.fetch = (...values) => (isLeaving() ? Promise.reject(new TypeError("Failed to fetch")) : fetch(...values));

  // Its requests belong to no tab, so none could be waited for or blamed. Sites do without it, as on many phones.
  delete window.SharedWorker;

  // Such as mailto:, which would start another program and makes no request that could be stopped.
  window.navigation?.addEventListener("navigate", (event) => {
    if (!/^(https?|blob|about|data):/.test(event.destination.url)) event.preventDefault();
  });
})();
