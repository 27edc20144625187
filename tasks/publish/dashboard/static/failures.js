// The list of failures: search, filters, pages and the download.
(() => {
  const { address, byId, counted, counts, data, fill, load, make, matching, number, spoken, tables, warning } = citewatch;
  if (!data.nights) return;

  const PAGE_ROWS = 10;
  const COLUMNS = ["citation_id", "night", "day", "kind", "site", "host", "outcome", "match_fraction", "artefact", "models", "providers", "labels"];
  const PRIVATE_COLUMNS = ["url", "quote", "shown", "found_at", "refs"];
  const controls = byId("filters").elements;
  const begin = citewatch.latestOnly();
  let shown = { key: null, matches: [] };
  let first = 0;
  let isTyping = false;

  // Without case, accents or the shapes of apostrophes, quotation marks and dashes.
  const plain = (text) =>
    text
      .replace(/[’‘‛ʼʻ′`´]/g, "'")
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[\u0300-\u036f]/g, "")
      .replace(/[“”„«»]/g, '"')
      .replace(/[‐-―−]/g, "-")
      .replace(/[øłđıßæœς]/g, (letter) => ({ ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", ς: "σ" })[letter]);

  function searchable(entry) {
    const { quote, url, host, citation_id, outcome, labels, refs = [] } = entry;
    return (entry.searchable ??= plain([quote, url, host, citation_id, outcome, labels.join(" "), refs.join(" ")].join(" ")));
  }

  async function entriesIn(files, night) {
    const { parts } = await load(files.failures);
    const lists = await Promise.all(Array.from({ length: parts }, (_, part) => load(`${files.failures}-list-${part}`)));
    return lists.flatMap((list, part) => list.map((entry, place) => Object.assign(entry, { files, night, part, place })));
  }

  async function entriesOf(list, days) {
    if (data.lists[list].of === "changes") return data.changes ? entriesIn(data.changes, null) : [];
    const published = days.filter((day) => data.evidence[day]).reverse();
    return (await Promise.all(published.map((day) => entriesIn(data.evidence[day], day)))).flat();
  }

  // Why the list is shorter than the figure that led to it.
  function gaps({ rows, list, kind, state }, listed) {
    if (data.lists[list].of === "changes") return citewatch.faint("Of the samples that were re-checked last, whatever the period.");
    const all = counts.passing(counts.among(rows, [list], kind), address.facetsOf(state));
    const old = all.filter((row) => !data.evidence[row.night]);
    const days = [...new Set(old.map((row) => row.night))];
    const omitted = counts.total(all) - counts.total(old) - listed;
    const gone = `Not listed: ${number(counts.total(old))} of ${counted(days.length, "night")} whose evidence is no longer published. To publish it, run `;
    return [
      days.length > 0 && warning(gone, citewatch.command({ from: days[0], to: days.at(-1) })),
      omitted > 0 && warning(`${number(omitted)} more cannot be listed: erased, lost, or over dashboard.max_failures.`),
    ];
  }

  function offerFacets(listed, chosen) {
    const focused = byId("facets").contains(document.activeElement) && document.activeElement.name;
    const values = new Map(chosen);
    const selects = [...new Set(["outcome", "site", ...counts.labelFacets(listed), ...values.keys()])].map((facet) => {
      const tally = new Map(counts.tally(counts.passing(listed, chosen.filter(([other]) => other !== facet)), facet));
      if (values.has(facet) && !tally.has(values.get(facet))) tally.set(values.get(facet), 0);
      const name = tables.facetWords(facet);
      const select = make("select", { name: facet, "aria-label": name, class: values.has(facet) ? "chosen" : "" }, make("option", { value: "" }, `Any ${name}`));
      for (const [value, count] of tally) {
        const words = value === "true" && !facet.startsWith("label.") ? name : tables.valueWords(facet, value);
        select.add(new Option(`${words} (${number(count)})`, value, false, value === values.get(facet)));
      }
      select.onchange = () => address.change({ list: controls.list.value, [facet]: select.selectedIndex ? select.value : null });
      return tally.size > 0 && select;
    });
    fill(byId("facets"), selects);
    selects.find((select) => select && select.name === focused)?.focus();
  }

  function showMatches(matches, count, notes) {
    shown.matches = matches;
    byId("failure-count").textContent = count;
    fill(byId("omitted"), notes);
    byId("download").disabled = !matches.length;
    showFrom(0);
  }

  async function showList(view) {
    const { state, list, kind, period } = view;
    const facets = address.facetsOf(state);
    const key = JSON.stringify([period, list, kind, facets, state.q]);
    if (key === shown.key && !view.isNew) return;
    const isLatest = begin();
    shown = { key, name: fileName(view) };
    controls.list.value = list;
    if (controls.search.value !== (state.q ?? "")) controls.search.value = state.q ?? "";
    controls.clear.hidden = !facets.length && !state.q;
    byId("failure-scope").textContent = data.lists[list].of === "changes" ? "" : `· ${citewatch.periodWords(period)}`;
    shown.matches = [];
    byId("download").disabled = true;
    // Loaded data comes at once, and then the old rows give way to the new with no gap between.
    const waiting = setTimeout(() => isLatest() && showMatches([], "Loading…"));
    try {
      if (view.error) throw view.error;
      const listed = counts.among(await entriesOf(list, view.nights.map((night) => night.day)), [list], kind);
      if (!isLatest()) return;
      const [passing, words] = [counts.passing(listed, facets), plain(state.q ?? "").split(/\s+/).filter(Boolean)];
      const matches = passing.filter((entry) => words.every((word) => searchable(entry).includes(word)));
      offerFacets(listed, facets);
      showMatches(matches, `${number(matches.length)} listed`, gaps(view, passing.length));
    } catch (error) {
      if (!isLatest()) return;
      shown.key = null;
      fill(byId("facets"));
      showMatches([], "Not loaded", warning(error.message));
    } finally {
      clearTimeout(waiting);
    }
  }

  function showFrom(position) {
    const { matches } = shown;
    first = position;
    const end = Math.min(first + PAGE_ROWS, matches.length);
    fill(byId("failure-list"), matches.slice(first, end).map(item));
    byId("pager").hidden = matches.length <= PAGE_ROWS;
    byId("page").textContent = `${number(first + 1)} to ${number(end)}`;
    byId("previous").disabled = first === 0;
    byId("next").disabled = end === matches.length;
  }

  function turnPage(by) {
    showFrom(first + by * PAGE_ROWS);
    if (document.activeElement.disabled) byId(by > 0 ? "previous" : "next").focus();
  }

  function item(entry) {
    const tag = (text, tone = "") => make("span", { class: `tag ${tone}` }, text);
    const tags = [
      entry.found_elsewhere && tag("found elsewhere", "found"),
      entry.artefact && tag("artefact"),
      entry.kind === "snippet" && tag("snippet"),
      tag(spoken(entry.outcome), data.lists[entry.list].tone),
    ];
    const about = [entry.day, ...counts.valuesOf(entry, "label.model"), entry.shown > 1 && `shown ${number(entry.shown)} times`, entry.quote && entry.url];
    const row = make(
      data.public ? "div" : "button",
      { class: "failure" },
      make("span", { class: "words", dir: "auto" }, entry.quote ?? entry.url ?? (entry.host || "no host")),
      make("span", { class: "row" }, tags),
      make("small", {}, about.filter(Boolean).flatMap((fact, at) => [at > 0 && " · ", make("bdi", {}, fact)])),
      make("small", {}, entry.match_fraction !== null && matching(entry.match_fraction)),
    );
    // The link says what it is to, for the time when the evidence has gone.
    const evidence = [entry.night ?? entry.day, entry.item_id, entry.outcome, entry.site].join("/");
    if (!data.public) row.onclick = () => address.change({ list: entry.list, evidence });
    return make("li", {}, row);
  }

  function fileName({ state, list, kind, period }) {
    const { by_kind, of } = data.lists[list];
    const when = of === "changes" ? [] : new Set([period.from, period.to]);
    const filters = address.facetsOf(state).map(([facet, value]) => `${tables.facetWords(facet)}-${value}`);
    const words = ["citewatch", list, by_kind && `${kind}s`, [...when].join("-to-"), ...filters, state.q && `search-${state.q}`];
    return `${words.filter(Boolean).join("-").replace(/[^\p{L}\p{N}._-]+/gu, "_").slice(0, 150)}.csv`;
  }

  // A spreadsheet would run a cell that starts like a formula.
  function csvCell(value) {
    const text = Array.isArray(value) ? value.join(" ") : String(value ?? "");
    return `"${text.replace(/^(?=[\t\r\n]|\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
  }

  function download() {
    const columns = data.public ? COLUMNS : [...COLUMNS, ...PRIVATE_COLUMNS];
    const whole = (entry) => ({ ...entry, models: counts.valuesOf(entry, "label.model"), providers: counts.valuesOf(entry, "label.provider") });
    const rows = [columns, ...shown.matches.map(whole).map((entry) => columns.map((name) => entry[name]))];
    const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
    const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
    make("a", { href, download: shown.name }).click();
  }

  citewatch.entriesOf = entriesOf;
  citewatch.parts.push(showList);

  for (const [list, { title }] of Object.entries(data.lists)) controls.list.add(new Option(title, list));
  byId("filters").hidden = byId("download").hidden = false;
  byId("filters").onsubmit = (event) => event.preventDefault();
  controls.list.onchange = () => address.change({ list: controls.list.value, outcome: null });
  controls.clear.onclick = () => {
    controls.search.focus();
    address.go({ ...address.withoutFilters(), list: controls.list.value });
  };
  // One search is one step, however many keys it takes.
  controls.search.oninput = () => {
    address.change({ list: controls.list.value, q: controls.search.value || null }, { replace: isTyping });
    isTyping = true;
  };
  controls.search.onblur = () => (isTyping = false);
  addEventListener("popstate", controls.search.onblur);
  byId("previous").onclick = () => turnPage(-1);
  byId("next").onclick = () => turnPage(1);
  byId("download").onclick = download;
})();
