// The list of failures: search, filters, pages and the download.
(() => {
  const { byId, data, load, make, matching, number, spoken } = citewatch;
  if (!byId("filters")) return;

  const PAGE_ROWS = 10;
  const FACETS = {
    outcome: (entry) => [entry.outcome],
    site: (entry) => [entry.site],
    model: (entry) => entry.models,
    provider: (entry) => entry.providers,
  };
  const COLUMNS = ["citation_id", "day", "kind", "site", "host", "outcome", "match_fraction", "artefact", "models", "providers"];
  const PRIVATE_COLUMNS = ["url", "quote", "shown", "found_at"];
  const controls = byId("filters").elements;
  let entries = [];
  let matches = [];
  let first = 0;
  let newestRequest = 0;

  const folded = (text) => text.normalize("NFKC").toLowerCase();

  async function entriesOf(sample) {
    const { parts } = await load(sample.failures);
    const lists = await Promise.all(Array.from({ length: parts }, (_, part) => load(`${sample.failures}-list-${part}`)));
    return lists.flatMap((list, part) => list.map((entry) => Object.assign(entry, { sample, part })));
  }

  async function loadChosenSamples() {
    const request = ++newestRequest;
    const chosen = data.samples.filter((sample) => controls.sample.value === "all" || controls.sample.value.split(",").includes(String(sample.sample)));
    byId("failure-count").textContent = "Loading…";
    try {
      const loaded = (await Promise.all(chosen.map(entriesOf))).flat();
      const heads = await Promise.all(chosen.map((sample) => load(sample.failures)));
      if (request !== newestRequest) return;
      entries = loaded;
      const omitted = heads.reduce((sum, head) => sum + head.omitted, 0);
      byId("omitted").textContent = omitted ? `${number(omitted)} more are not listed (dashboard.max_failures).` : "";
      offerFacets();
    } catch (error) {
      byId("failure-count").textContent = error.message;
    }
  }

  function offerFacets() {
    const listed = entries.filter((entry) => entry.list === controls.list.value);
    for (const [name, valuesOf] of Object.entries(FACETS)) {
      const counts = new Map();
      for (const value of listed.flatMap(valuesOf)) counts.set(value, (counts.get(value) ?? 0) + 1);
      counts.delete("");
      const select = controls[name];
      const chosen = select.value;
      select.length = 1;
      for (const [value, count] of [...counts].sort((a, b) => b[1] - a[1])) {
        select.add(new Option(`${name === "outcome" ? spoken(value) : value} (${number(count)})`, value));
      }
      select.value = counts.has(chosen) ? chosen : "";
      select.hidden = !counts.size;
    }
    filter();
  }

  function searchable(entry) {
    const { quote, url, host, citation_id, outcome, models, providers, refs = [] } = entry;
    return (entry.searchable ??= folded([quote, url, host, citation_id, outcome, ...models, ...providers, ...refs].join(" ")));
  }

  function filter() {
    const words = folded(controls.search.value).split(/\s+/).filter(Boolean);
    const chosen = Object.keys(FACETS).map((name) => [FACETS[name], controls[name].value]).filter(([, value]) => value);
    const listed = entries.filter((entry) => entry.list === controls.list.value);
    matches = listed.filter(
      (entry) =>
        chosen.every(([valuesOf, value]) => valuesOf(entry).includes(value)) &&
        words.every((word) => searchable(entry).includes(word)),
    );
    const count = matches.length === listed.length ? number(listed.length) : `${number(matches.length)} of ${number(listed.length)}`;
    byId("failure-count").textContent = listed.length ? `${count} listed` : "There are none.";
    byId("download").disabled = !matches.length;
    showFrom(0);
  }

  function showFrom(position) {
    first = position;
    const end = Math.min(first + PAGE_ROWS, matches.length);
    byId("failure-list").replaceChildren(...matches.slice(first, end).map(item));
    byId("pager").hidden = matches.length <= PAGE_ROWS;
    byId("page").textContent = `${number(first + 1)} to ${number(end)}`;
    byId("previous").disabled = first === 0;
    byId("next").disabled = end === matches.length;
  }

  function item(entry) {
    const tag = (text, tone = "") => make("span", { class: `tag ${tone}` }, text);
    const tags = [
      entry.found_at && tag("found elsewhere", "found"),
      entry.artefact && tag("artefact"),
      entry.kind === "snippet" && tag("snippet"),
      tag(spoken(entry.outcome), entry.list === "not_on_page" ? "missed" : "unread"),
    ];
    const about = [entry.day, ...entry.models, entry.shown > 1 && `shown ${number(entry.shown)} times`, entry.quote && entry.url];
    const row = make(
      data.public ? "div" : "button",
      { class: "failure" },
      make("span", { class: "words", dir: "auto" }, entry.quote ?? entry.url ?? (entry.host || "no host")),
      make("span", { class: "row" }, tags),
      make("small", {}, about.filter(Boolean).flatMap((fact, at) => [at > 0 && " · ", make("bdi", {}, fact)])),
      make("small", {}, entry.match_fraction !== null && matching(entry.match_fraction)),
    );
    if (!data.public) row.onclick = () => open(entry);
    return make("li", {}, row);
  }

  function open(entry) {
    history.replaceState(null, "", `#evidence/${entry.sample.sample}/${entry.citation_id}`);
    citewatch.showEvidence(entry);
  }

  async function openLinkedEvidence() {
    const [, linkedSample, id] = location.hash.match(/^#evidence\/(\d+)\/(\w+)$/) ?? [];
    if (!id || data.public) return;
    const sample = data.samples.find((each) => each.sample === Number(linkedSample));
    const entry = sample && (await entriesOf(sample)).find((each) => each.citation_id === id);
    if (entry) return open(entry);
    byId("omitted").textContent = "The citation that this link names is no longer listed.";
    byId("failures").scrollIntoView();
  }

  // A spreadsheet would run a cell that starts like a formula.
  function csvCell(value) {
    const text = Array.isArray(value) ? value.join(" ") : String(value ?? "");
    return `"${text.replace(/^(?=[\t\r\n]|\s*[=+\-@＝＋－＠])/, "'").replaceAll('"', '""')}"`;
  }

  function download() {
    const columns = data.public ? COLUMNS : [...COLUMNS, ...PRIVATE_COLUMNS];
    const rows = [columns, ...matches.map((entry) => columns.map((name) => entry[name]))];
    const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
    const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
    make("a", { href, download: `citewatch-${controls.list.value}-${data.day}.csv` }).click();
  }

  byId("filters").hidden = byId("download").hidden = false;
  byId("filters").onsubmit = (event) => event.preventDefault();
  controls.sample.onchange = loadChosenSamples;
  controls.list.onchange = offerFacets;
  controls.search.oninput = filter;
  for (const name of Object.keys(FACETS)) controls[name].onchange = filter;
  byId("previous").onclick = () => showFrom(first - PAGE_ROWS);
  byId("next").onclick = () => showFrom(first + PAGE_ROWS);
  byId("download").onclick = download;
  byId("close").onclick = () => byId("evidence").close();
  byId("evidence").onclose = () => history.replaceState(null, "", "#failures");
  addEventListener("hashchange", openLinkedEvidence);
  loadChosenSamples().then(openLinkedEvidence);
})();
