// The pieces that several parts draw.
citewatch.tables = (() => {
  const { address, counted, data, faint, make, number, percent, spoken } = citewatch;
  const OPENED = { true: "opened", false: "never opened" };

  // A link to the rows behind a figure. `filters` has the list's name, and any facets.
  function rowsLink(filters, ...text) {
    const href = address.fragment({ ...address.withoutFilters(), ...filters });
    return make("a", { href, "data-rows": "" }, ...text);
  }

  function valueWords(facet, value) {
    if (facet === "outcome") return spoken(value);
    return (facet === "label.opened" && OPENED[value]) || value || (facet === "site" ? "no host" : "unknown");
  }

  function inWords(rate) {
    if (!rate.of) return "no data";
    const interval = `95% interval ${percent(rate.low)} to ${percent(rate.high)}`;
    return `${percent(rate.share)} (${number(rate.count)} of ${number(rate.of)}; ${interval})`;
  }

  const cell = (tone, ...content) => make("td", { class: tone }, ...content);
  const bar = (size) => make("span", { class: "bar", style: `--size:${percent(size, 1)}` });

  // A whole row leads where its name does.
  function row(tone, name, filters, ...cells) {
    const heading = make("th", { scope: "row" }, filters ? rowsLink(filters, make("bdi", {}, name)) : make("bdi", {}, name));
    return make("tr", { class: `${tone} ${filters ? "leads" : ""}` }, heading, ...cells);
  }

  // An empty heading is that of a picture, which a narrow screen leaves out.
  function table(headings, rows, attributes = {}) {
    const heading = (text, at) => (text ? make("th", { scope: "col", class: at ? "number" : "" }, text) : cell("wide-only"));
    return make("table", attributes, make("thead", {}, make("tr", {}, headings.map(heading))), make("tbody", {}, rows));
  }

  function outcomeRow([outcome, count], whole, tone, filters) {
    const cells = [cell("number", number(count)), cell("plot wide-only", bar(count / whole))];
    const drawn = row(tone, spoken(outcome), filters && { ...filters, outcome }, cells);
    if (data.meanings[outcome]) drawn.firstChild.append(make("small", { class: "wide-only" }, ` · ${data.meanings[outcome]}`));
    return drawn;
  }

  function cutNote(all) {
    const cut = all.length > data.max_table_rows;
    return cut && faint(`The first ${number(data.max_table_rows)} of ${number(all.length)} (dashboard.max_table_rows).`);
  }

  // The first rows, and the rest on request.
  function folded(headings, all, shown, noun, draw) {
    const kept = all.slice(0, data.max_table_rows);
    const rest = kept.slice(shown);
    const summary = make("summary", {}, counted(rest.length, `more ${noun}`));
    const more = rest.length > 0 && make("details", {}, summary, table(headings, rest.map(draw)), cutNote(all));
    return all.length ? [table(headings, kept.slice(0, shown).map(draw)), more || cutNote(all)] : [];
  }

  function whisker(rate, most, limit) {
    const at = (share) => percent(share / most, 1);
    return make(
      "span",
      { class: "whisker", "aria-hidden": true },
      limit !== undefined && make("i", { class: "limit", style: `left:${at(limit)}` }),
      make("i", { class: "span", style: `left:${at(rate.low)};width:${at(rate.high - rate.low)}` }),
      make("i", { class: "dot", style: `left:${at(rate.share)}` }),
    );
  }

  function rateTable(title, facet, rates, measure, kind) {
    const [limit, shown] = [data.limits[measure], rates.slice(0, data.max_table_rows)];
    const most = Math.max((limit ?? 0) * 2, 0.001, ...shown.map(([, rate]) => rate.high));
    const rows = shown.map(([value, rate]) =>
      row("", valueWords(facet, value), { list: measure, kind, [facet]: value }, [
        cell("number", `${number(rate.count)} of ${number(rate.of)}`),
        cell("number", make("b", {}, percent(rate.share, 1))),
        cell("number faint", `${(rate.low * 100).toFixed(1)}–${percent(rate.high, 1)}`),
        cell("plot wide-only", whisker(rate, most, limit)),
      ]),
    );
    const headings = [title, data.measures[measure].title, "Rate", "95% interval", ""];
    const drawn = table(headings, rows, { class: `rates ${data.lists[measure].tone}` });
    return [make("div", { class: "scroll tall" }, drawn), cutNote(rates)];
  }

  function facts(pairs) {
    const known = pairs.filter((pair) => pair && pair[1]);
    return make("dl", { class: "facts" }, known.map(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  }

  const facetWords = (facet) => spoken(facet.replace(/^label\./, ""));
  return { bar, cell, facetWords, facts, folded, inWords, outcomeRow, rateTable, row, rowsLink, table, valueWords };
})();
