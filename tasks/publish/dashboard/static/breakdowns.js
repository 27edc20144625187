// Where the period's failures are, and why its rate moved.
(() => {
  const { address, byId, counted, counts, data, faint, fill, make, number, tables } = citewatch;
  if (!data.nights) return;
  const { cell, facetWords, inWords, row, table, valueWords } = tables;
  const MOST_MOVERS = 5;
  const MOVING = { site: true, outcome: true, "label.model": false, "label.source": false }; // whether its parts add up
  const beginMovement = citewatch.latestOnly();
  let brokenDown = null;

  function breakdowns({ rows, kind }, measure) {
    const base = counts.baseOf(rows, measure, kind);
    if (!base.length) return faint("There is nothing to break down.");
    const drawn = (facet) => {
      const title = facet === "label.opened" ? "Did the model open it?" : `By ${facetWords(facet)}`;
      const rates = counts.ratesBy(base, facet, measure, kind);
      return make("div", { class: "stack tight", "data-breakdown": facet }, tables.rateTable(title, facet, rates, measure, kind));
    };
    // Only a page that was read has a language.
    const others = [...counts.labelFacets(base), ...(measure === "not_on_page" ? ["language"] : [])];
    return [others, ["site"]].filter((facets) => facets.length).map((facets) => make("div", { class: "stack" }, facets.map(drawn)));
  }

  function neverOpened({ rows, kind }) {
    const told = counts.among(rows, ["on_page", "not_on_page", "unreadable", "refused"], kind).filter((each) => counts.valuesOf(each, "label.opened").length);
    const rate = counts.rate(told, (each) => each.labels.includes("opened=false"));
    return rate.of ? `Cited without opening the page: ${inWords(rate)}.` : "";
  }

  // A group's part of a rate is its failures over all that were judged, so the parts of all sites add up to the whole.
  function movers(facet, now, before) {
    const [failedNow, failedBefore] = [now, before].map((side) => new Map(counts.tally(side.failed, facet)));
    return [...new Set([...failedNow.keys(), ...failedBefore.keys()])]
      .map((value) => {
        const [count, usual] = [failedNow.get(value) ?? 0, ((failedBefore.get(value) ?? 0) / before.rate.of) * now.rate.of];
        return { value, count, usual, change: (count - usual) / now.rate.of };
      })
      .filter(({ change }) => Math.abs(change) > 1e-9)
      .sort((a, b) => Math.abs(b.change) - Math.abs(a.change) || a.value.localeCompare(b.value))
      .slice(0, MOST_MOVERS);
  }

  const points = (change) => cell("number", make("b", {}, `${change < 0 ? "−" : "+"}${Math.abs(change * 100).toFixed(2)}`));

  function moversTable(facet, parts, whole, largest, kind) {
    const rows = parts.map(({ value, count, usual, change }) =>
      row(change > 0 ? "missed" : "found", valueWords(facet, value), { list: "not_on_page", kind, [facet]: value }, [
        cell("number faint", `${usual.toFixed(1)} → ${number(count)}`),
        points(change),
        cell("wide-only stub", tables.bar(Math.abs(change) / largest)),
      ]),
    );
    const rest = parts.reduce((left, part) => left - part.change, whole);
    if (MOVING[facet] && Math.abs(rest) >= 0.00005) rows.push(row("faint", `All other ${facet}s`, null, cell(""), points(rest), cell("wide-only")));
    return make("div", {}, table([`By ${facetWords(facet)}`, "Usual → now", "Points", ""], rows));
  }

  async function movement({ rows, kind, nights, period }) {
    const earlier = data.nights.filter((night) => night.day < period.from).slice(-Math.max(data.baseline_nights, nights.length));
    const side = (own) => ({ rate: counts.measured(own, "not_on_page", kind), failed: counts.among(own, ["not_on_page"], kind) });
    const now = side(rows);
    if (!now.rate.of) return faint("This period has no rate.");
    const before = side(await counts.ofNights(earlier));
    if (!before.rate.of) return faint("There is no earlier rate to hold this one against.");

    const change = now.rate.share - before.rate.share;
    const moved = Math.abs(change) < 0.00005 ? "Unchanged" : `${change > 0 ? "Up" : "Down"} ${Math.abs(change * 100).toFixed(2)} points`;
    const overlap = now.rate.low <= before.rate.high && before.rate.low <= now.rate.high;
    const chance = overlap ? "The two intervals overlap, so this may be chance." : "The two intervals do not overlap.";
    const when = earlier.length === 1 ? "night" : counted(earlier.length, "night");
    const found = Object.keys(MOVING).map((facet) => [facet, movers(facet, now, before)]).filter(([, parts]) => parts.length);
    const largest = Math.max(...found.flatMap(([, parts]) => parts.map((part) => Math.abs(part.change))));
    return [
      make("p", {}, make("b", {}, moved), ` from ${inWords(before.rate)} in the ${when} before. ${chance}`),
      found.length > 0 && [
        make("div", { class: "columns thirds" }, found.map(([facet, parts]) => moversTable(facet, parts, change, largest, kind))),
        faint("The largest parts of the change. “Usual” is the number of failures that the earlier nights would give among as many citations."),
      ],
    ];
  }

  citewatch.parts.push((view) => {
    const measure = Object.hasOwn(data.measures, view.list) ? view.list : "not_on_page";
    if (!view.isNew && measure === brokenDown) return;
    brokenDown = measure;
    for (const button of byId("measures").children) button.setAttribute("aria-pressed", button.value === measure);
    fill(byId("breakdown-tables"), breakdowns(view, measure));
    byId("never-opened").textContent = neverOpened(view);
  });

  citewatch.parts.push(async (view) => {
    if (!view.isNew) return;
    const isLatest = beginMovement();
    fill(byId("movers"), faint("Loading…"));
    const drawn = await movement(view).catch((error) => citewatch.warning(error.message));
    if (isLatest()) fill(byId("movers"), drawn);
  });

  for (const [measure, { title }] of Object.entries(data.measures)) {
    const button = byId("measures").appendChild(make("button", { type: "button", value: measure }, title));
    button.onclick = () => address.go({ ...address.withoutFilters(), list: measure });
  }
})();
