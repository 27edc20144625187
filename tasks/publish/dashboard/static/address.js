// The period, the filters and the open evidence live in the address's fragment, so every step can be shared or undone.
citewatch.address = (() => {
  const { data } = citewatch;
  const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text ?? "") && !Number.isNaN(Date.parse(text));
  const isFacet = (name) => /^(site|outcome|language|artefact|found_elsewhere|label\..+)$/s.test(name);

  function read() {
    const [, sample, id] = location.hash.match(/^#evidence\/(\d+)\/(\w+)$/) ?? [];
    const night = id && data.nights.find(({ samples }) => samples.includes(Number(sample)))?.day;
    if (id) return { night, evidence: `${night}/${id}` };
    return location.hash.includes("=") ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : {};
  }

  function periodOf(state) {
    if (isDay(state.night)) return { from: state.night, to: state.night };
    if (!isDay(state.from) && !isDay(state.to)) return data.opens_at;
    const ends = [isDay(state.from) ? state.from : data.nights[0].day, isDay(state.to) ? state.to : data.nights.at(-1).day];
    const [from, to] = ends.sort();
    return { from, to };
  }

  const naming = ({ from, to }) => (from === to ? { night: from, from: null, to: null } : { night: null, from, to });

  // It always names the period, so that it means the same after the next run.
  function fragment(state) {
    const named = { ...naming(periodOf(state)), ...state, ...naming(periodOf(state)) };
    return `#${new URLSearchParams(Object.entries(named).filter(([, value]) => value !== null && value !== undefined))}`;
  }

  function go(state, { replace = false } = {}) {
    const next = fragment(state);
    history[replace || next === location.hash ? "replaceState" : "pushState"]({ isOurs: true }, "", next);
    return citewatch.show();
  }

  function withoutFilters() {
    const { night, from, to, kind, chart } = read();
    return { night, from, to, kind, chart };
  }

  return {
    read,
    periodOf,
    fragment,
    go,
    withoutFilters,
    facetsOf: (state) => Object.entries(state).filter(([name]) => isFacet(name)),
    change: (changes, options) => go({ ...read(), evidence: null, ...changes }, options),
    choose: (period) => go({ ...read(), evidence: null, ...naming(period) }),
  };
})();
