// Works out what the address asks for, and has every part draw it.
(() => {
  const { address, byId, counts, data } = citewatch;
  if (!data.nights) return;
  const KINDS = ["quote", "snippet"];
  const begin = citewatch.latestOnly();
  let drawn = null;

  function viewOf(state) {
    const period = address.periodOf(state);
    const nights = data.nights.filter(({ day }) => period.from <= day && day <= period.to);
    const kinds = KINDS.filter((kind) => nights.some(({ rates }) => rates.some((rate) => rate.kind === kind)));
    const usualKind = kinds[0] ?? KINDS[0];
    const kind = KINDS.includes(state.kind) ? state.kind : usualKind;
    const hasDeadLinksOnly = !kinds.length && nights.some(({ rates }) => rates.length);
    const list = Object.hasOwn(data.lists, state.list) ? state.list : hasDeadLinksOnly ? "dead_link" : "not_on_page";
    const isLatest = period.from === data.day && period.to === data.day && kind === usualKind;
    return { state, period, nights, kinds, kind, list, isLatest, rows: [], error: null };
  }

  citewatch.show = async () => {
    const [view, isLatest] = [viewOf(address.read()), begin()];
    const key = JSON.stringify([view.period, view.kind]);
    document.body.ariaBusy = true;
    try {
      view.rows = key === drawn?.key ? drawn.rows : await counts.ofNights(view.nights);
    } catch (error) {
      view.error = error;
    }
    if (!isLatest()) return;
    view.isNew = key !== drawn?.key; // its figures have not been drawn yet
    drawn = view.error ? null : { key, rows: view.rows };
    await Promise.all(citewatch.parts.map((part) => part(view)));
    if (isLatest()) document.body.ariaBusy = false;
  };

  function moveTo(section) {
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }

  // An address from elsewhere, such as an alert, that names a list opens at it. Back keeps the browser's own place.
  async function followAddress() {
    const isFromElsewhere = !history.state?.isOurs;
    history.replaceState({ isOurs: true }, "");
    await citewatch.show();
    const { list, evidence } = address.read();
    if (isFromElsewhere && list && !evidence) moveTo((list === "needs_review" && byId("claims")) || byId("failures"));
  }

  // A link to a section must not take the place of the period and the filters in the address.
  addEventListener("click", async (event) => {
    const link = event.target.closest("a") ?? event.target.closest("tr.leads")?.querySelector("a");
    const href = link?.getAttribute("href");
    if (!href?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!href.includes("=")) return moveTo(byId(href.slice(1)));
    const asked = Object.fromEntries(new URLSearchParams(href.slice(1)));
    await address.go(asked.list ? { ...address.withoutFilters(), ...asked } : asked);
    moveTo(byId(asked.list ? "failures" : "period"));
  });
  addEventListener("hashchange", followAddress);
  addEventListener("DOMContentLoaded", followAddress);
})();
