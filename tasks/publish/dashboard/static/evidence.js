// One failure's evidence, in a dialog.
(() => {
  const { address, byId, command, data, dayWords, faint, fill, load, make, matching, number, spoken, warning } = citewatch;
  if (!data.nights || data.public) return;
  const PURPOSES = { first: "first check", recheck: "re-check", backfill: "archive capture" };
  const NO_PASSAGE = {
    not_on_page: "Nothing on the page comes close.",
    unreadable: "The page could not be read.",
    refused: "It was not looked for.",
  };
  const OF_GONE_PAGES = ["dead_link", "link_rot"];
  const dialog = byId("evidence");
  const begin = citewatch.latestOnly();
  let opened = null;

  const section = (title, ...content) => make("div", { class: "stack tight" }, make("h3", {}, title), ...content);
  const quoted = (content) => make("blockquote", { dir: "auto" }, content);
  const side = (title, content) => make("div", { class: "stack tight side" }, make("h3", {}, title), quoted(content));
  // With its secret masked, an address leads nowhere.
  const isWebAddress = (url) => /^https?:\/\//i.test(url ?? "") && !/[=:]\*\*\*/.test(url);

  function link(url, text = url) {
    if (!isWebAddress(url)) return make("code", {}, url);
    return make("a", { href: url, target: "_blank", rel: "noopener noreferrer", dir: "ltr" }, text);
  }
  citewatch.pageLink = link;

  function table(headings, rows) {
    const head = make("tr", {}, headings.map((heading) => make("th", { scope: "col" }, heading)));
    const body = rows.map((cells) => make("tr", {}, cells.map((cell) => make("td", {}, make("bdi", {}, cell)))));
    return make("div", { class: "scroll", tabindex: 0 }, make("table", {}, make("thead", {}, head), make("tbody", {}, body)));
  }

  function comparison(entry, evidence) {
    const none = NO_PASSAGE[entry.list] ?? "There is none.";
    const passage = evidence.passage ?? faint(evidence.match_fraction ? "The passage is no longer kept." : none);
    const where = evidence.pdf_page ? `, on page ${evidence.pdf_page} of the PDF` : "";
    const sides = [side(`The ${entry.kind ?? "text"}, as shown`, entry.quote), side(`The closest passage${where}`, passage)];
    return entry.quote && make("div", { class: "columns pair" }, sides);
  }

  function removal(entry, details) {
    const before = side(`Before, last seen ${dayWords(details.last_seen_on)}`, details.passage_before ?? entry.quote);
    const after = side(`After, from ${dayWords(details.first_missing_on)}`, details.passage_after ?? faint("Nothing like it is left."));
    const what = details.article_changed ? "The article itself changed." : "Only the article's surroundings changed.";
    return [make("div", { class: "columns pair" }, before, after), details.article_changed !== null && faint(what)];
  }

  function difference(diff) {
    const marked = diff.flatMap(([page, quote]) =>
      page === quote ? [page, " "] : [page && make("del", {}, page), page && quote && " ", quote && make("ins", {}, quote), " "],
    );
    const key = [make("del", {}, "only on the page"), " ", make("ins", {}, "only in the quote")];
    return section("What differs", quoted(marked), make("p", { class: "faint" }, key));
  }

  function facts(entry, evidence, ...more) {
    const jump = isWebAddress(evidence.passage_link) && [" · ", link(evidence.passage_link, "open at the passage")];
    const review = evidence.review && [evidence.review.is_right ? "Right" : "Wrong", evidence.review.why];
    const rows = {
      "Live page": [link(entry.url), jump].flat(),
      "Found instead at": entry.found_at && [link(entry.found_at), " · the source is wrong, and the quote is not invented"],
      "Judge's note": evidence.note && make("bdi", {}, evidence.note),
      Artefact: entry.artefact && "The quote looks like a search provider's rendering, or was tied to its source by a guess.",
      History: entry.quote && data.histories[evidence.history],
      Review: review && review.filter(Boolean).join(": "),
      "Decided by": evidence.rule && [make("code", {}, evidence.rule), `, judge version ${evidence.judge_version}`],
      "Page sha256": evidence.page_sha256 && make("code", {}, evidence.page_sha256),
      Citation: make("code", {}, entry.citation_id),
    };
    const [page, ...rest] = Object.entries(rows);
    return citewatch.tables.facts([page, ...more, ...rest]);
  }

  function checks(evidence) {
    const rows = evidence.checks.map((check) => [check.at, PURPOSES[check.purpose], spoken(check.outcome)]);
    return table(["Checked (UTC)", "Why", "Outcome"], rows);
  }

  function responses(entry, evidence) {
    const rows = evidence.responses.map((shown) => [shown.at, shown.ref ?? "no id", `${shown.source}:${shown.line}`]);
    const heading = entry.shown === 1 ? "Shown once" : `Shown ${number(entry.shown)} times`;
    const cut = entry.shown > rows.length && faint(`These are the first ${rows.length} (dashboard.max_responses).`);
    const ids = make("details", {}, make("summary", {}, `All ${number(entry.refs.length)} response ids`), make("code", {}, entry.refs.join(" ")));
    return make("div", { class: "stack tight" }, table([heading, "Response", "Log line"], rows), cut, cut && entry.refs.length > 0 && ids);
  }

  // A passage has single spaces where the page may have line breaks.
  function withPassageMarked(text, passage) {
    const piece = passage?.split(" … ")[0];
    const start = piece ? text.replace(/\s/g, " ").indexOf(piece) : -1;
    if (start < 0) return [text];
    const end = start + piece.length;
    return [text.slice(0, start), make("mark", {}, text.slice(start, end)), text.slice(end)];
  }

  const nightOf = (entry) => ({ from: entry.night ?? data.day, to: entry.night ?? data.day });

  async function showArchivedText(place, entry, family, evidence) {
    if (!family) return place.append(faint("No text of pages is published (dashboard.max_page_chars)."));
    const part = (await load(family)).part_of[evidence.fetch_id];
    if (part === null) {
      return place.append(faint("A run publishes the text of a night's first pages only. For all of them, run ", command(nightOf(entry))));
    }
    const page = part !== undefined && (await load(`${family}-text-${part}`))[evidence.fetch_id];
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

  async function lastGoodFetch(entry) {
    const fetches = data.last_good ? (await load(data.last_good)).fetches : [];
    return fetches.find((fetch) => fetch.citations.includes(entry.citation_id));
  }

  function pastOfLink(entry, evidence, good) {
    const none = data.searched_all ? "None: we have never read this page." : ["None in recent nights. To search them all, run ", command(nightOf(entry))];
    const history = good ? "rotted" : evidence.link_history;
    return [
      ["Last good fetch", good ? `${good.at} UTC${good.origin === "live" ? "" : ", an archive's capture"}` : none],
      ["Was it ever a page?", history && history !== "unknown" ? data.histories[history] : "Not known. A backfill asks the archives."],
    ];
  }

  async function showEvidence(body, entry) {
    const evidence = (await load(`${entry.files.failures}-evidence-${entry.part}`))[entry.place];
    const timeline = make("div", { class: "columns uneven" }, checks(evidence), responses(entry, evidence));
    if (entry.list === "removed") return fill(body, removal(entry, evidence.details), facts(entry, { history: evidence.history }), timeline);
    if (OF_GONE_PAGES.includes(entry.list)) {
      const good = await lastGoodFetch(entry);
      const archived = good && section("The archived text of the last good fetch");
      const ofFailure = entry.list === "dead_link" ? evidence : {};
      fill(body, facts(entry, ofFailure, ...pastOfLink(entry, evidence, good)), timeline, archived);
      return good && showArchivedText(archived, entry, data.last_good, good);
    }
    const archived = section("The archived text");
    fill(body, comparison(entry, { ...entry, ...evidence }), evidence.diff && difference(evidence.diff), facts(entry, evidence), timeline, archived);
    await showArchivedText(archived, entry, entry.files.pages, evidence);
  }

  function unpublished(list, [night, id, outcome, site]) {
    const isKnown = [...data.nights.map(({ day }) => day), ...data.older_nights].includes(night);
    const isOld = isKnown && data.lists[list].of === "nights" && !data.evidence[night];
    const what = [["What it was", `${data.lists[list].title}${outcome ? `: ${spoken(outcome)}` : ""}`], ["Site", site], ["Night", isKnown && dayWords(night)]];
    return [
      citewatch.tables.facts([...what, ["Citation", make("code", {}, id)]]),
      isOld
        ? warning("The evidence of this night is no longer published. To publish it, run ", command({ from: night, to: night }), " and reload this page.")
        : warning("It is not in the published lists. It may have been judged anew, or erased. The view judgements of citewatch sql has it by its citation id."),
    ];
  }

  async function open(list, link) {
    const [body, isLatest, named] = [make("div", { class: "stack" }), begin(), link.split("/")];
    const title = (words) => isLatest() && (byId("evidence-title").textContent = words);
    title("Loading…");
    fill(byId("evidence-body"), body);
    if (!dialog.open) dialog.showModal();
    try {
      const candidates = (await citewatch.entriesOf(list, [named[0]])).filter((each) => each.item_id === named[1]);
      const entry = candidates.find((each) => each.list === list) ?? candidates[0];
      if (!entry) {
        title("This evidence is not published");
        return fill(body, unpublished(list, named));
      }
      const match = entry.match_fraction === null ? "" : `, ${matching(entry.match_fraction)}`;
      title(`${data.lists[entry.list].title}${entry.list === "removed" ? "" : `: ${spoken(entry.outcome)}`}${match}`);
      await showEvidence(body, entry);
    } catch (error) {
      if (!body.children.length) title("Not loaded");
      body.append(warning(error.message));
    }
  }

  citewatch.parts.push(async ({ state, list }) => {
    if ((state.evidence ?? null) === opened) return;
    opened = state.evidence ?? null;
    await (opened ? open(list, opened) : dialog.close());
  });
  byId("close").onclick = () => dialog.close();
  dialog.onclose = () => !dialog.open && opened && address.change({});
})();
