// One failure's evidence, in a dialog.
citewatch.showEvidence = (() => {
  const { byId, data, load, make, matching, number, spoken } = citewatch;
  const PURPOSES = { first: "first check", recheck: "re-check", backfill: "archive capture" };

  const section = (title, ...content) => make("div", { class: "stack tight" }, make("h3", {}, title), ...content);
  const quoted = (content) => make("blockquote", { dir: "auto" }, content);
  const faint = (text) => make("p", { class: "faint" }, text);
  const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "");

  function link(url, text = url) {
    if (!isWebAddress(url)) return make("code", {}, url);
    return make("a", { href: url, target: "_blank", rel: "noopener noreferrer", dir: "ltr" }, text);
  }

  function table(headings, rows) {
    const head = make("tr", {}, headings.map((heading) => make("th", { scope: "col" }, heading)));
    const body = rows.map((cells) => make("tr", {}, cells.map((cell) => make("td", {}, make("bdi", {}, cell)))));
    return make("div", { class: "scroll" }, make("table", {}, make("thead", {}, head), make("tbody", {}, body)));
  }

  function comparison(entry, evidence) {
    const side = (title, content) => make("div", { class: "stack tight side" }, make("h3", {}, title), quoted(content));
    const none = entry.list === "not_on_page" ? "Nothing on the page comes close." : "The page could not be read.";
    const passage = evidence.passage ?? faint(evidence.match_fraction ? "The passage is no longer kept." : none);
    const where = evidence.pdf_page ? `, on page ${evidence.pdf_page} of the PDF` : "";
    const sides = [side(`The ${entry.kind}, as shown`, entry.quote), side(`The closest passage${where}`, passage)];
    return entry.quote && make("div", { class: "columns pair" }, sides);
  }

  function difference(diff) {
    const marked = JSON.parse(diff).flatMap(([page, quote]) =>
      page === quote ? [page, " "] : [page && make("del", {}, page), page && quote && " ", quote && make("ins", {}, quote), " "],
    );
    const key = [make("del", {}, "only on the page"), " ", make("ins", {}, "only in the quote")];
    return section("What differs", quoted(marked), make("p", { class: "faint" }, key));
  }

  function facts(entry, evidence) {
    const jump = isWebAddress(evidence.passage_link) && [" · ", link(evidence.passage_link, "open at the passage")];
    const review = evidence.review && [evidence.review.is_right ? "Right" : "Wrong", evidence.review.why];
    const rows = {
      "Live page": [link(entry.url), jump].flat(),
      "Found instead at": entry.found_at && [link(entry.found_at), " · the source is wrong, and the quote is not invented"],
      "Judge's note": evidence.note && make("bdi", {}, evidence.note),
      Artefact: entry.artefact && "The quote looks like a search provider's rendering, not like page prose.",
      History: entry.quote && data.histories[evidence.history],
      Review: review && review.filter(Boolean).join(": "),
      "Decided by": [make("code", {}, evidence.rule), `, judge version ${evidence.judge_version}`],
      "Page sha256": evidence.page_sha256 && make("code", {}, evidence.page_sha256),
      Citation: make("code", {}, entry.citation_id),
    };
    const known = Object.entries(rows).filter(([, value]) => value);
    return make("dl", { class: "facts" }, known.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  }

  function checks(evidence) {
    const rows = evidence.checks.map((check) => [check.at, PURPOSES[check.purpose], spoken(check.outcome)]);
    return table(["Checked (UTC)", "Why", "Outcome"], rows);
  }

  function responses(entry, evidence) {
    const rows = evidence.responses.map((shown) => [shown.at, shown.ref ?? "no id", `${shown.source}:${shown.line}`]);
    const heading = entry.shown === 1 ? "Shown once" : `Shown ${number(entry.shown)} times`;
    const cut = entry.shown > rows.length && faint(`These are the first ${rows.length} (dashboard.max_responses).`);
    return make("div", { class: "stack tight" }, table([heading, "Response", "Log line"], rows), cut);
  }

  // A passage has single spaces where the page may have line breaks.
  function withPassageMarked(text, passage) {
    const piece = passage?.split(" … ")[0];
    const start = piece ? text.replace(/\s/g, " ").indexOf(piece) : -1;
    if (start < 0) return [text];
    const end = start + piece.length;
    return [text.slice(0, start), make("mark", {}, text.slice(start, end)), text.slice(end)];
  }

  async function showArchivedText(place, sample, evidence) {
    const part = (await load(sample.pages))[evidence.fetch_id];
    const page = part !== undefined && (await load(`${sample.pages}-text-${part}`))[evidence.fetch_id];
    if (!page?.text) return place.append(faint("The store holds no text of this page."));
    const size = page.is_cut
      ? `The start of ${number(evidence.page_chars)} characters (dashboard.max_page_chars).`
      : `All ${number(evidence.page_chars)} characters that a reader could see.`;
    showText(place, page.text, evidence.passage, [page.title && [make("bdi", {}, page.title), " · "], size].flat());
    if (page.article) {
      const reader = section("Reader view");
      place.before(reader);
      showText(reader, page.article, evidence.passage, "The article alone. The quote was sought in the whole text below.");
    }
  }

  function showText(place, words, passage, caption) {
    const text = make("div", { class: "archived", tabindex: 0 }, withPassageMarked(words, passage));
    place.append(text, faint(caption));
    text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - 60;
  }

  return async (entry) => {
    const body = make("div", { class: "stack" });
    const match = entry.match_fraction === null ? "" : `, ${matching(entry.match_fraction)}`;
    byId("evidence-title").textContent = `${data.lists[entry.list]}: ${spoken(entry.outcome)}${match}`;
    byId("evidence-body").replaceChildren(body);
    byId("evidence").showModal();
    try {
      const evidence = (await load(`${entry.sample.failures}-evidence-${entry.part}`))[entry.citation_id];
      const archived = section("The archived text");
      const parts = [
        comparison(entry, { ...entry, ...evidence }),
        evidence.diff && difference(evidence.diff),
        facts(entry, evidence),
        make("div", { class: "columns uneven" }, checks(evidence), responses(entry, evidence)),
        archived,
      ];
      body.append(...parts.filter(Boolean));
      await showArchivedText(archived, entry.sample, evidence);
    } catch (error) {
      body.append(make("p", { class: "notice caution", role: "alert" }, error.message));
    }
  };
})();
