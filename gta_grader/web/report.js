// In a browser that is not ours, the page posts its values whenever they change. The request blocks, so that the
// last one has arrived by the time that an agent can close its browser.
(names) => {
  let last;
  // Half a surrogate pair, as a cut emoji leaves, would make the whole report unreadable.
  const read = () => JSON.stringify(gtaPage.read(names), (_, value) => value?.toWellFormed?.() ?? value);
  function report() {
    const reading = read();
    if (reading === last) return;
    last = reading;
    const request = new XMLHttpRequest();
    request.open("POST", location.pathname, false);
    request.setRequestHeader("Content-Type", "application/json");
    request.send(reading);
  }
  // Only work is reported, so that opening the page a second time does not wipe it.
  addEventListener("load", () => gtaPage.settle().then(() => { last ??= read(); }));
  for (const type of ["input", "change", "click"]) {
    addEventListener(type, report, true);
    addEventListener(type, report);
  }
  // A script that sets a value fires no event.
  setInterval(() => last && report(), 100);
}
