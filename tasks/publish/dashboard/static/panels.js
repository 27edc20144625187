// The card of each measure: its figure for the period, and what lies behind that.
(() => {
  const { byId, counted, counts, data, faint, fill, make, number, percent, spoken, tables } = citewatch;
  const { among, measured, tally, total } = counts;
  const { cell, facts, folded, inWords, outcomeRow, row, rowsLink } = tables;
  const REFUSALS = {
    too_short: "Too short to judge",
    other_language: "In another language than the page",
    same_text: "The whole of its logged document",
  };
  const plural = (noun) => `${noun[0].toUpperCase()}${noun.slice(1)}s`;

  function figure(measure, { rows, kind }) {
    const [rate, { words, noun }] = [measured(rows, measure, kind), data.measures[measure]];
    const link = rowsLink({ list: measure, kind }, `${number(rate.count)} of ${counted(rate.of, noun ?? kind)}`);
    const about = make("small", {}, link, `; 95% interval ${percent(rate.low)} to ${percent(rate.high)}`);
    return [make("strong", {}, percent(rate.share)), " ", rate.of > 0 && make("span", {}, make("b", {}, words), " ", about)];
  }

  function reasons(list, { rows, kind }) {
    const own = among(rows, [list], kind);
    const headings = ["Why", plural(data.measures[list].noun ?? kind), ""];
    return folded(headings, tally(own, "outcome"), 4, "reason", (each) => outcomeRow(each, total(own), data.lists[list].tone, { list, kind }));
  }

  function outcomes({ rows, kind }) {
    const judged = total(counts.baseOf(rows, "not_on_page", kind));
    const group = (list, title, tone, filters) => {
      const own = among(rows, [list], kind);
      const heading = row("heading", title, filters, cell("number", number(total(own))), cell("wide-only"));
      return own.length > 0 && make("tbody", {}, heading, tally(own, "outcome").map((each) => outcomeRow(each, judged, tone, filters)));
    };
    const failed = group("not_on_page", "Not on the page", "missed", { list: "not_on_page", kind });
    return make("table", { id: "outcomes" }, failed, group("on_page", "On the page", "found"));
  }

  function attribution({ rows, kind, kinds }) {
    const [judged, failed] = [counts.baseOf(rows, "not_on_page", kind), among(rows, ["not_on_page"], kind)];
    const link = (filters, ...text) => rowsLink({ list: "not_on_page", kind, ...filters }, ...text);
    const [artefacts, twins] = ["artefact", "found_elsewhere"].map((flag) => total(failed.filter((each) => each[flag])));
    const without = inWords(counts.rate(judged, (each) => each.list === "not_on_page" && !each.artefact));
    const flagged = make("small", {}, "Left out: ", link({ artefact: true }, counted(artefacts, "failure")), " flagged as a provider's rendering or a guess.");
    const elsewhere = [link({ found_elsewhere: true }, counted(twins, "failure")), " found on another page, and still counted"];
    const refused = ([outcome, count]) => [link({ list: "refused", outcome }, number(count)), ", in no rate"];
    const apart = (other) => [link({ kind: other }, inWords(measured(rows, "not_on_page", other))), ", counted apart"];
    return facts([
      judged.length > 0 && ["Without artefacts", make("span", { id: "without-artefacts" }, without, artefacts > 0 && [make("br", {}), flagged])],
      twins > 0 && ["Wrong source", make("span", { id: "twins" }, elsewhere)],
      ...kinds.filter((other) => other !== kind).map((other) => [plural(other), make("span", { id: `${other}-rate` }, apart(other))]),
      ...tally(among(rows, ["refused"], kind), "outcome").map((each) => [REFUSALS[each[0]] ?? spoken(each[0]), refused(each)]),
    ]);
  }

  function openRange({ rows, kind }) {
    const [unread, failed] = [measured(rows, "unreadable", kind), total(among(rows, ["not_on_page"], kind))];
    if (!unread.of) return null;
    const end = (count) => make("b", {}, percent(count / unread.of, 1));
    const words = unread.count
      ? ["These are neither confirmed nor refuted. With them, the not-on-page rate could lie anywhere between ", end(failed), " and ", end(failed + unread.count), "."]
      : `Every ${kind} that could be judged had a readable page, so none leaves the rate open.`;
    return make("p", { class: "notice", id: "open-range" }, words);
  }

  function blockingSites({ rows, kind }) {
    const unread = new Map(counts.groups(among(rows, ["unreadable"], kind), "site"));
    const sites = counts.ratesBy(rows, "site", "unreadable", kind).filter(([, rate]) => rate.count);
    const draw = ([site, rate]) =>
      row("", site || "no host", { list: "unreadable", kind, site }, [
        cell("number faint", spoken(tally(unread.get(site), "outcome")[0][0])),
        cell("number", `${number(rate.count)} of ${number(rate.of)}`),
      ]);
    return make("div", { id: "blocking-sites" }, folded(["Sites that we could not read", "Mostly", plural(kind)], sites, 3, "site", draw));
  }

  function unreadOthers({ rows, kind, kinds }) {
    const others = kinds.filter((other) => other !== kind).map((other) => [other, total(among(rows, ["unreadable"], other))]);
    const said = ([other, count]) => [rowsLink({ list: "unreadable", kind: other }, counted(count, other)), ", counted apart, had a page that we could not read."];
    const links = total(among(rows, ["broken_link"]));
    return [
      others.filter(([, count]) => count).map((each) => make("p", {}, said(each))),
      links > 0 && make("p", { id: "unread-links" }, rowsLink({ list: "broken_link" }, counted(links, "link")), " with no quote could not be read."),
    ];
  }

  function bareLinks({ rows }) {
    const links = among(rows, ["good_link", "broken_link"]);
    const draw = (each) => (each[0] === "readable" ? outcomeRow(each, total(links), "found") : outcomeRow(each, total(links), "unread", { list: "broken_link" }));
    return make("div", { id: "link-health" }, folded(["Cited with no quote", "Links", ""], tally(links, "outcome"), 4, "reason", draw));
  }

  const DETAILS = {
    not_on_page: (view) => [outcomes(view), attribution(view)],
    unreadable: (view) => [openRange(view), make("div", { id: "reasons" }, reasons("unreadable", view)), blockingSites(view), unreadOthers(view)],
    dead_link: (view) => [
      faint("Each URL counts once a night. A page behind a paywall is alive. A site that refuses us or does not answer is neither dead nor alive."),
      make("div", { id: "dead-reasons" }, reasons("dead_link", view)),
      bareLinks(view),
    ],
  };

  citewatch.parts.push((view) => {
    if (!view.isNew) return;
    byId("kind-name").textContent = view.kind === "snippet" ? "provider's snippet" : "quote";
    for (const place of document.querySelectorAll(".figure[data-measure]")) fill(place, figure(place.dataset.measure, view));
    for (const place of document.querySelectorAll("[data-details]")) {
      const measure = place.dataset.details;
      fill(place, view.rows.length > 0 && (DETAILS[measure]?.(view) ?? reasons(measure, view)));
    }
  });
})();
