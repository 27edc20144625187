// The period's claims: the rate from reviews, the judge's doubts by model, site and opening, and the least supported.
(() => {
  const { address, byId, counted, counts, data, faint, fill, load, make, number, percent, spoken, tables } = citewatch;
  if (!data.claims) return;
  const { cell, valueWords } = tables;
  const PAGE_ROWS = 5;
  const FACETS = { "label.model": "By model", "label.opened": "Did the model open it?", site: "By site" };
  const FILTER = "claims."; // before a facet's name in the address
  const begin = citewatch.latestOnly();
  let drawn = null;

  const needsReview = (row) => row.support === "needs_review";
  const judgedAmong = (rows) => rows.filter((row) => row.support);
  const interval = (rate) => `95% interval ${percent(rate.low, 1)} to ${percent(rate.high, 1)}`;

  function figure(id, share, name, ...detail) {
    const words = make("span", {}, make("b", {}, name), make("small", {}, ...detail));
    return make("p", { class: "figure", id }, make("strong", {}, percent(share, 1)), words);
  }

  // Reviews count only for the days that they were drawn from.
  function unsupported(judged) {
    const days = judged.map((row) => row.day).sort();
    const { reviewed, least_reviews } = data.claims;
    const own = reviewed.find((rate) => rate.first_day === days[0] && rate.last_day === days.at(-1));
    const command = make("code", {}, `citewatch review --claims --first-day ${days[0]} --last-day ${days.at(-1)}`);
    const others = reviewed.filter((rate) => rate !== own).map((rate) => faint(`Another period: ${rate.words}`));
    return [
      figure("unsupported-rate", own?.share ?? null, "unsupported, by people's reviews", own?.words ?? `It takes ${least_reviews} reviews of these days.`),
      !own && days.length > 0 && faint(command),
      others,
    ];
  }

  function doubted(rows, judged) {
    const rate = counts.rate(judged, needsReview);
    const left = counts.tally(rows.filter((row) => !row.support), "support_reason");
    const judges = counts.tally(judged, "judge").map(([name]) => name);
    const stale = counts.total(rows.filter((row) => row.stale));
    return [
      figure("needs-review-share", rate.share, "need review, by the judge alone", rate.of > 0 && `${number(rate.count)} of ${counted(rate.of, "claim")}; ${interval(rate)}`),
      tables.facts([
        [judges.length > 1 ? "Judges, mixed" : "Judge", judges.join(", ")],
        ["In neither figure", left.map(([reason, count]) => `${spoken(reason)} ${number(count)}`).join(", ")],
        ["Stale", stale > 0 && `${counted(stale, "claim")}: the supporting passage has since left the page`],
      ]),
    ];
  }

  function filterButton(facet, value, ...words) {
    const isOn = address.read()[FILTER + facet] === value;
    const button = make("button", { type: "button", "aria-pressed": isOn, name: `${facet}=${value}` }, ...words);
    button.onclick = async () => {
      await address.change({ [FILTER + facet]: isOn ? null : value });
      [...byId("claims").querySelectorAll("button")].find(({ name }) => name === button.name)?.focus();
    };
    return button;
  }

  function breakdown(judged, facet) {
    const rates = counts.groups(judged, facet).map(([value, own]) => [value, counts.rate(own, needsReview)]);
    rates.sort(([one, a], [other, b]) => b.count - a.count || b.of - a.of || one.localeCompare(other));
    const row = ([value, rate]) =>
      make("tr", {}, make("th", { scope: "row" }, filterButton(facet, value, make("bdi", {}, valueWords(facet, value)))), [
        cell("number", `${number(rate.count)} of ${number(rate.of)}`),
        cell("number faint", `${(rate.low * 100).toFixed(0)}–${percent(rate.high, 0)}`),
      ]);
    const table = tables.folded([FACETS[facet], "Need review", "95% interval"], rates, PAGE_ROWS, "row", row);
    return rates.length > 0 && make("div", { "data-breakdown": facet }, table);
  }

  function item(entry) {
    const tags = [
      entry.stale && make("span", { class: "tag missed" }, "stale"),
      entry.support && make("span", { class: `tag ${needsReview(entry) ? "caution" : "found"}` }, `${spoken(entry.support)} · ${entry.score.toFixed(2)}`),
    ];
    const page = ({ url, passage, stale }) => [
      passage && make("blockquote", { dir: "auto" }, passage),
      make("small", {}, stale ? "This has since left " : passage ? "The closest words of " : "There is no passage to show from ", citewatch.pageLink(url)),
    ];
    const opened = counts.valuesOf(entry, "label.opened").map((value) => valueWords("label.opened", value));
    const about = [entry.day, ...counts.valuesOf(entry, "label.model"), ...opened, entry.ref].filter(Boolean);
    return make(
      "li",
      { class: "claim columns pair" },
      make("div", { class: "stack tight" }, make("p", { dir: "auto" }, entry.claim), entry.note && make("small", { dir: "auto" }, entry.note), [
        make("span", { class: "row" }, tags, make("small", {}, about.flatMap((fact, at) => [at > 0 && " · ", make("bdi", {}, fact)]))),
      ]),
      make("div", { class: "stack tight" }, entry.pages.map(page)),
    );
  }

  function list(entries, rows, filters, shown = PAGE_ROWS) {
    const matches = counts.passing(entries, filters);
    const all = counts.total(counts.passing(rows.filter((row) => row.support || row.stale), filters));
    byId("claim-count").textContent = `${number(matches.length)} of ${counted(all, "claim")} listed`;
    const chosen = filters.filter(([facet]) => facet !== "stale").map(([facet, value]) => filterButton(facet, value, `${valueWords(facet, value)} ×`));
    fill(byId("claim-filters"), chosen, filterButton("stale", "true", "Stale only"));
    fill(byId("claim-list"), matches.slice(0, shown).map(item));
    byId("more-claims").hidden = matches.length <= shown;
    byId("more-claims").onclick = () => list(entries, rows, filters, shown + 4 * PAGE_ROWS);
  }

  function noClaims() {
    const day = Object.keys(data.claims.files).sort().at(-1);
    const button = make("button", { type: "button" }, `Open ${citewatch.dayWords(day)}`);
    button.onclick = () => address.choose({ from: day, to: day }).then(() => byId("claims").scrollIntoView());
    return make("div", { class: "row" }, faint("This period has no claims. The newest night that has:"), button);
  }

  citewatch.parts.push(async ({ state, period, nights }) => {
    const filters = [...Object.keys(FACETS), "stale"].map((facet) => [facet, state[FILTER + facet]]).filter(([, value]) => value !== undefined);
    const key = JSON.stringify([period, filters]);
    const isLatest = begin();
    if (key === drawn) return;
    const files = await Promise.all(nights.map(({ day }) => data.claims.files[day]).filter(Boolean).map(load)).catch((error) => error);
    if (!isLatest()) return;
    drawn = files instanceof Error ? null : key;
    byId("claim-scope").textContent = citewatch.periodWords(period);
    byId("claim-listing").hidden = !files.length;
    if (!files.length) return fill(byId("claim-figures"), drawn ? noClaims() : citewatch.warning(files.message));
    const rows = files.flatMap((file) => file.counts);
    const judged = judgedAmong(rows);
    fill(
      byId("claim-figures"),
      make("div", { class: "columns" }, [unsupported(judged), doubted(rows, judged)].map((side) => make("div", { class: "stack tight" }, side))),
      make("div", { class: "columns thirds" }, Object.keys(FACETS).map((facet) => breakdown(judged, facet))),
    );
    list(files.flatMap((file) => file.entries).sort((a, b) => (a.score ?? 1) - (b.score ?? 1)), rows, filters);
  });
})();
