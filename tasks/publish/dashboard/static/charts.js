// Each measure by night, with its 95% band. A night's point is its headline, so the two agree.
(() => {
  const { address, counts, data, fill, make, number, percent, tables } = citewatch;
  const DAY_MS = 86_400_000;
  const FEW_POINTS = 45;
  const THIN_SHARE_OF_USUAL = 0.25;
  let shown = null;

  function byNight(measure, kind) {
    const isOwn = (each) => each.measure === measure && (!each.kind || each.kind === kind);
    return data.nights.flatMap(({ day, rates }) => rates.filter(isOwn).map(({ rate }) => ({ day, night: day, ...rate })));
  }

  // A day leads to the night that brought most of its citations.
  function byDay(measure, { rows, kind }) {
    const days = counts.groups(counts.baseOf(rows, measure, kind), "day").sort(([a], [b]) => a.localeCompare(b));
    return days.map(([day, own]) => ({ day, night: counts.tally(own, "night")[0][0], ...counts.measured(own, measure, kind) }));
  }

  function withThinMarked(points) {
    const usual = points.map((point) => point.of).sort((a, b) => a - b)[Math.floor(points.length / 2)];
    return points.map((point) => ({ ...point, isThin: point.of < Math.max(data.least_judged, usual * THIN_SHARE_OF_USUAL) }));
  }

  // Plotly cannot read CSS variables, so the browser resolves each on a probe.
  function colour(chart, name, opacity = 1) {
    const probe = chart.parentNode.appendChild(make("i", {}));
    probe.style.color = `var(--${name})`;
    const channels = getComputedStyle(probe).color.match(/\d+/g).slice(0, 3);
    probe.remove();
    return `rgba(${channels},${opacity})`;
  }

  function trace(name, points) {
    const column = (of) => points.map(of);
    return {
      name,
      x: column((point) => point.day),
      y: column((point) => point.share),
      customdata: column((point) => point.night),
      cliponaxis: false,
      hoverinfo: "text",
      hovertext: column(
        (point) =>
          `${point.day}<br><b>${percent(point.share)}</b>, ${number(point.count)} of ${number(point.of)}` +
          `<br>95% interval ${percent(point.low)} to ${percent(point.high)}${point.isThin ? "<br>Too few to say much" : ""}`,
      ),
    };
  }

  // Thin points are hollow, and the line and its band pass them by.
  function traces(chart, points) {
    const [thin, full] = [points.filter((point) => point.isThin), points.filter((point) => !point.isThin)];
    const [tone, isCrowded] = [colour(chart, "tone"), points.length > FEW_POINTS];
    const edge = { x: full.map((point) => point.day), mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
    const whiskers = (own) => ({
      visible: full.length < 2,
      symmetric: false,
      array: own.map((point) => point.high - point.share),
      arrayminus: own.map((point) => point.share - point.low),
      color: colour(chart, "tone", 0.4),
      width: 4,
    });
    const marker = { color: tone, size: full.length < 2 ? 9 : isCrowded ? 2 : 6 };
    return [
      { ...edge, y: full.map((point) => point.low) },
      { ...edge, y: full.map((point) => point.high), fill: "tonexty", fillcolor: colour(chart, "tone", 0.15) },
      { ...trace("thin", thin), mode: "markers", marker: { ...marker, size: 7, symbol: "circle-open" }, error_y: whiskers(thin) },
      { ...trace("share", full), mode: "lines+markers", marker, line: { color: tone, width: isCrowded ? 1.5 : 2 }, error_y: whiskers(full) },
    ];
  }

  function layout(chart, points, days, limit, marked) {
    const [faint, line] = [colour(chart, "faint"), colour(chart, "line")];
    const [first, last] = [Date.parse(days[0]), Date.parse(days.at(-1))];
    const margin = Math.max((last - first) * 0.02, DAY_MS * (first === last ? 2.5 : 0.6));
    const hasBand = points.filter((point) => !point.isThin).length > 1;
    const top = Math.max(0.01, limit ?? 0, ...points.map((point) => (point.isThin && hasBand ? point.share : point.high)));
    const moment = (day, days) => new Date(Date.parse(day) + days * DAY_MS).toISOString();
    const shapes = [
      limit !== undefined && { type: "line", xref: "paper", x0: 0, x1: 1, y0: limit, y1: limit, line: { color: faint, width: 1.3, dash: "dash" } },
      marked && {
        ...{ type: "rect", yref: "paper", x0: moment(marked.from, -0.5), x1: moment(marked.to, 0.5), y0: 0, y1: 1 },
        ...{ layer: "below", line: { width: 0 }, fillcolor: colour(chart, "faint", 0.13) },
      },
    ];
    return {
      margin: { l: 46, r: 12, t: 8, b: 26 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: getComputedStyle(chart).fontFamily, size: 12, color: faint },
      showlegend: false,
      hovermode: "closest",
      hoverdistance: 40,
      dragmode: false,
      hoverlabel: { bgcolor: colour(chart, "card"), bordercolor: line, font: { color: colour(chart, "ink") } },
      xaxis: {
        type: "date",
        range: [first - margin, last + margin].map((time) => new Date(time).toISOString()),
        tickformat: last - first > 200 * DAY_MS ? "%b %Y" : "%-d %b",
        ...(last - first < 6 * DAY_MS ? { dtick: DAY_MS } : { nticks: 7 }),
        ticklabelstandoff: 5,
        showgrid: false,
        fixedrange: true,
      },
      yaxis: {
        range: [0, Math.min(top * 1.1, 1.02)],
        tickformat: ".1~%",
        ticklabelstandoff: 4,
        nticks: 6,
        gridcolor: line,
        zerolinecolor: line,
        fixedrange: true,
      },
      shapes: shapes.filter(Boolean),
    };
  }

  const open = (night) => address.choose({ from: night, to: night });

  function asTable(measure, points, isByDay) {
    const rows = points.toReversed().map((point) => {
      const link = make("a", { href: address.fragment({ night: point.night, kind: shown.state.kind }) }, point.day);
      const words = [tables.inWords(point), point.isThin && make("small", {}, " · thin")];
      return make("tr", {}, make("th", { scope: "row", class: "nowrap" }, link), tables.cell("number wrap", words));
    });
    return tables.table([isByDay ? "Day of the citation" : "Night", data.measures[measure].title], rows);
  }

  function draw() {
    const citedOn = shown.citedOn;
    const isByDay = shown.state.chart === "days" && citedOn.length > 0;
    // All charts span the same days, so that one with no rate shows as missing.
    const days = isByDay ? citedOn : data.nights.map((night) => night.day);
    for (const figure of document.querySelectorAll("figure[data-measure]")) {
      const [measure, chart, toggle] = [figure.dataset.measure, figure.querySelector(".chart"), figure.querySelector("button")];
      const points = withThinMarked(isByDay ? byDay(measure, shown) : byNight(measure, shown.kind));
      figure.hidden = !points.length;
      if (figure.hidden) continue;
      figure.querySelector(".of-thin").hidden = !points.some((point) => point.isThin);
      figure.querySelector(".of-period").hidden = isByDay;
      toggle.hidden = !isByDay && citedOn.length <= shown.nights.length;
      toggle.textContent = isByDay ? "Show all nights" : "Show by day of citation";
      toggle.onclick = () => address.change({ chart: isByDay ? null : "days" });
      fill(figure.querySelector(".scroll"), asTable(measure, points, isByDay));
      const frame = layout(chart, points, days, data.limits[measure], !isByDay && shown.period);
      Plotly.react(chart, traces(chart, points), frame, { displayModeBar: false, responsive: true });
      chart.removeAllListeners("plotly_click");
      chart.on("plotly_click", (event) => open(event.points[0].customdata));
    }
  }

  citewatch.parts.push((view) => {
    if (!view.isNew && view.state.chart === shown.state.chart) return;
    shown = { ...view, citedOn: [...new Set(view.rows.map((row) => row.day))].sort() };
    if (window.Plotly) draw();
  });
  addEventListener("themechange", () => shown && window.Plotly && draw());
})();
