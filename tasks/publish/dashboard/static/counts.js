// The counts of a period, and its rates. A row of counts and an entry of a list have the same facets.
citewatch.counts = (() => {
  const { data, load } = citewatch;
  const Z = 1.959963984540054;
  const decoded = new Map();

  async function ofNight(night) {
    const columns = await load(night.counts);
    if (!decoded.has(night)) {
      const rows = columns.n.places.map(() => ({ night: night.day }));
      for (const [name, { values, places }] of Object.entries(columns)) {
        places.forEach((place, at) => (rows[at][name] = values[place]));
      }
      decoded.set(night, rows);
    }
    return decoded.get(night);
  }

  function valuesOf(row, facet) {
    if (!facet.startsWith("label.")) return [String(row[facet] ?? "")];
    const start = `${facet.slice("label.".length)}=`;
    return row.labels.filter((pair) => pair.startsWith(start)).map((pair) => pair.slice(start.length));
  }

  function groups(rows, facet) {
    const found = new Map();
    for (const row of rows) {
      for (const value of valuesOf(row, facet)) (found.get(value) ?? found.set(value, []).get(value)).push(row);
    }
    return [...found];
  }

  function labelFacets(rows) {
    const pairs = new Set([...new Set(rows.map((row) => row.labels))].flat());
    return [...new Set([...pairs].map((pair) => `label.${pair.slice(0, pair.indexOf("="))}`))].sort();
  }

  const total = (rows) => rows.reduce((sum, row) => sum + (row.n ?? 1), 0);
  const among = (rows, lists, kind) => rows.filter((row) => lists.includes(row.list) && (!row.kind || row.kind === kind));

  function wilson(p, n, z) {
    if ((p === 0 && z < 0) || (p === 1 && z > 0)) return p;
    return (p + (z * z) / (2 * n) + z * Math.sqrt((p * (1 - p)) / n + (z * z) / (4 * n * n))) / (1 + (z * z) / n);
  }

  // The SQL macro `rate`, which a test holds it to: Wilson's interval, widened by the clustering of hits in sites.
  function rate(rows, isHit) {
    const sites = groups(rows, "site").map(([, own]) => [total(own.filter(isHit)), total(own)]);
    const sum = (term) => sites.reduce((all, [k, n]) => all + term(k, n), 0);
    const [count, of] = [sum((k) => k), sum((k, n) => n)];
    if (!of) return { count, of, share: null, low: null, high: null };
    const share = count / of;
    const effect = (sites.length / (sites.length - 1)) * (sum((k, n) => (k - share * n) ** 2) / (of * share * (1 - share)));
    const trials = of / (Number.isFinite(effect) ? Math.max(1, effect) : 1);
    return { count, of, share, low: wilson(share, trials, -Z), high: wilson(share, trials, Z) };
  }

  const baseOf = (rows, measure, kind) => among(rows, data.measures[measure].base, kind);
  const measured = (rows, measure, kind) => rate(baseOf(rows, measure, kind), (row) => row.list === measure);

  return {
    ofNights: async (nights) => (await Promise.all(nights.map(ofNight))).flat(),
    passing: (rows, facets) => rows.filter((row) => facets.every(([facet, value]) => valuesOf(row, facet).includes(value))),
    // Each value with its number of items, the commonest first.
    tally: (rows, facet) =>
      groups(rows, facet)
        .map(([value, own]) => [value, total(own)])
        .sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])),
    // Each value with its rate, the most hits first.
    ratesBy: (rows, facet, measure, kind) =>
      groups(baseOf(rows, measure, kind), facet)
        .map(([value, own]) => [value, measured(own, measure, kind)])
        .sort(([one, a], [other, b]) => b.count - a.count || b.of - a.of || one.localeCompare(other)),
    among,
    baseOf,
    groups,
    labelFacets,
    measured,
    rate,
    total,
    valuesOf,
  };
})();
