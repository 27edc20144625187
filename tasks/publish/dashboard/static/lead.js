// The choice of a period, and the first sentence on it.
(() => {
  const { address, byId, counted, counts, data, fill, limitWords, make, number, percent, periodWords } = citewatch;
  if (!data.nights) return;
  const DAY_MS = 86_400_000;
  const controls = byId("period").elements;
  const ofLatestNight = [...byId("headline").childNodes];

  const newest = data.nights.at(-1).day;
  const lastDays = (days) => ({ from: new Date(Date.parse(newest) - (days - 1) * DAY_MS).toJSON().slice(0, 10), to: newest });
  const SHORTCUTS = { latest: { from: data.day, to: data.day }, week: lastDays(7), month: lastDays(30) };

  function showChoice({ period, kind, kinds }) {
    for (const [name, { from, to }] of Object.entries(SHORTCUTS)) {
      controls[name].setAttribute("aria-pressed", from === period.from && to === period.to);
    }
    controls.night.value = period.from === period.to ? period.from : "";
    controls.night.selectedIndex = Math.max(0, controls.night.selectedIndex);
    // Setting a field that is being typed in would lose what has been typed.
    for (const end of ["from", "to"]) if (controls[end].value !== period[end]) controls[end].value = period[end];
    controls.kind.value = kind;
    controls.kind.hidden = kinds.every((each) => each === kind);
  }

  function sentence({ rows, kind }) {
    const [rate, unread] = ["not_on_page", "unreadable"].map((measure) => counts.measured(rows, measure, kind));
    if (!rate.of) {
      return `There is no rate: ${unread.of ? `of ${counted(unread.of, kind)} cited, no page could be read` : `no ${kind} was judged`}.`;
    }
    const limit = `the ${limitWords(data.limits.not_on_page)} threshold`;
    let ending = `within ${limit}`;
    if (rate.share > data.limits.not_on_page) ending = `over ${limit}`;
    else if (rate.of < Math.max(data.least_judged, unread.count)) ending = `but that is too few to hold against ${limit}`;
    const were = rate.count === 1 ? "was not on its page" : "were not on their pages";
    return `${number(rate.count)} of the ${counted(rate.of, kind)} that we could check ${were}: ${percent(rate.share)}, ${ending}.`;
  }

  // Only the latest night is held against the alert rules, so no other period gets the tick.
  function overLimits({ rows, kinds, kind }) {
    return Object.entries(data.limits).flatMap(([measure, limit]) => {
      const { noun, title } = data.measures[measure];
      const over = (noun ? [kind] : kinds).filter((each) => counts.measured(rows, measure, each).share > limit);
      return over.map((each) => make("span", { class: "tag caution" }, `! ${noun ? title : `${each}s not on page`} over ${limitWords(limit)}`));
    });
  }

  function headline(view) {
    const { period, nights, error } = view;
    if (view.isLatest) return ofLatestNight;
    const citations = counted(nights.reduce((sum, night) => sum + night.citations, 0), "citation");
    const size = nights.length > 1 ? `${citations} in ${nights.length} nights` : citations;
    const about = make("span", { class: "faint" }, `${period.from === period.to ? "Night of " : ""}${periodWords(period)} · ${size}`);
    let words = nights.length ? sentence(view) : "No night of this period is on the dashboard.";
    if (error) words = "The figures of this period could not be loaded.";
    return [make("p", { class: "row" }, overLimits(view), about), make("h1", { id: "lead" }, words)];
  }

  function gaps({ period, error }) {
    const older = data.older_nights.filter((day) => period.from <= day && day <= period.to);
    const left = `Left out: ${counted(older.length, "night")} of this period, older than dashboard.history_days. To publish them, run `;
    return [
      error && citewatch.warning(error.message),
      older.length > 0 && citewatch.warning(left, citewatch.command({ from: older[0], to: older.at(-1) })),
    ];
  }

  citewatch.parts.push((view) => {
    if (view.isNew) fill(byId("headline"), headline(view), gaps(view));
    showChoice(view);
  });

  for (const night of data.nights.toReversed()) controls.night.add(new Option(night.day));
  for (const [name, period] of Object.entries(SHORTCUTS)) controls[name].onclick = () => address.choose(period);
  controls.night.onchange = () => controls.night.value && address.choose({ from: controls.night.value, to: controls.night.value });
  controls.kind.onchange = () => address.change({ kind: controls.kind.value });
  byId("period").onsubmit = (event) => {
    event.preventDefault();
    address.choose({ from: controls.from.value, to: controls.to.value });
  };
  byId("period").hidden = false;
})();
