// A share over time, with its 95% band.
(() => {
  const { data, make, number, percent } = citewatch;
  const DAY_MS = 86_400_000;
  const FEW_DAYS = 45;

  // Plotly cannot read CSS variables, so the browser resolves each on a probe.
  function colour(chart, name, opacity = 1) {
    const probe = chart.parentNode.appendChild(make("i", {}));
    probe.style.color = `var(--${name})`;
    const channels = getComputedStyle(probe).color.match(/\d+/g).slice(0, 3);
    probe.remove();
    return `rgba(${channels},${opacity})`;
  }

  function traces(chart, days) {
    const column = (name) => days.map((day) => day[name]);
    const x = column("day");
    const tone = colour(chart, "tone");
    const edge = { x, mode: "lines", line: { width: 0 }, hoverinfo: "skip" };
    const share = {
      x,
      y: column("share"),
      name: "share",
      mode: days.length > FEW_DAYS ? "lines" : "lines+markers",
      line: { color: tone, width: days.length > FEW_DAYS ? 1.5 : 2 },
      marker: { size: 5 },
      cliponaxis: false,
      hoverinfo: "text",
      hovertext: days.map(
        (day) =>
          `${day.day}<br><b>${percent(day.share)}</b>, ${number(day.count)} of ${number(day.of)}` +
          `<br>95% interval ${percent(day.low)} to ${percent(day.high)}`,
      ),
    };
    if (days.length > 1) {
      const band = { ...edge, y: column("high"), fill: "tonexty", fillcolor: colour(chart, "tone", 0.15) };
      return [{ ...edge, y: column("low") }, band, share];
    }
    const [only] = days;
    const interval = { symmetric: false, array: [only.high - only.share], arrayminus: [only.share - only.low] };
    return [{ ...share, marker: { size: 10 }, error_y: { ...interval, color: tone, width: 8 } }];
  }

  function layout(chart, days, threshold) {
    const [faint, line] = [colour(chart, "faint"), colour(chart, "line")];
    // Both charts span the same days, so that one with no rate shows as missing.
    const times = Object.values(data.history).flatMap((series) => series.map((day) => Date.parse(day.day)));
    const [first, last] = [Math.min(...times), Math.max(...times)];
    const margin = Math.max((last - first) * 0.02, DAY_MS * (first === last ? 2.5 : 0.3));
    const top = Math.max(0.01, threshold ?? 0, ...days.map((day) => day.high));
    const across = { xref: "paper", y0: threshold, y1: threshold, x0: 0, x1: 1 };
    return {
      margin: { l: 46, r: 12, t: 8, b: 26 },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: getComputedStyle(chart).fontFamily, size: 12, color: faint },
      showlegend: false,
      hovermode: "x",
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
      shapes: threshold === null ? [] : [{ type: "line", ...across, line: { color: faint, width: 1.3, dash: "dash" } }],
    };
  }

  function draw() {
    for (const chart of document.querySelectorAll(".chart")) {
      const days = data.history[chart.dataset.series];
      const threshold = chart.dataset.series === "not_on_page" ? data.threshold : null;
      chart.classList.add("drawn");
      Plotly.react(chart, traces(chart, days), layout(chart, days, threshold), { displayModeBar: false, responsive: true });
    }
  }

  addEventListener("DOMContentLoaded", () => {
    addEventListener("themechange", draw);
    draw();
  });
})();
