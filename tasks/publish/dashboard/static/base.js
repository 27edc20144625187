// What the page's scripts share. Text from logs and pages reaches the document only as text nodes, through `make`.
"use strict";

const citewatch = (() => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const received = new Map();
  const loading = new Map();

  function make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.flat(2).filter(Boolean));
    return element;
  }

  // Data comes as scripts, because a page opened from disk may not fetch.
  function load(name) {
    if (!loading.has(name)) {
      const script = make("script", { src: `${data.files}/${name}.js`, charset: "utf-8" });
      const loaded = new Promise((resolve, reject) => {
        // A file that was cut short loads, and gives nothing.
        script.onload = script.onerror = () => {
          if (received.has(name)) return resolve(received.get(name));
          loading.delete(name);
          reject(new Error("This part could not be loaded. If a newer dashboard has been published, reload the page."));
        };
      });
      loading.set(name, loaded);
      document.head.append(script);
    }
    return loading.get(name);
  }

  // Of several steps that wait for data, only the one that was begun last may draw.
  function latestOnly() {
    let newest = 0;
    return () => {
      const own = ++newest;
      return () => own === newest;
    };
  }

  const number = (count) => count.toLocaleString("en");
  const dayWords = (day) => new Date(day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });

  return {
    data,
    parts: [], // each is called with the view, whenever the address changes
    make,
    load,
    receive: (name, content) => received.set(name, content),
    byId: (id) => document.getElementById(id),
    latestOnly,
    fill: (element, ...children) => element.replaceChildren(...children.flat(2).filter(Boolean)),
    faint: (...text) => make("p", { class: "faint" }, ...text),
    warning: (...text) => make("p", { class: "notice caution", role: "alert" }, ...text),
    number,
    counted: (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`,
    percent: (share, digits = 2) => (share === null ? "no data" : `${(share * 100).toFixed(digits)}%`),
    limitWords: (share) => `${Number((share * 100).toPrecision(6))}%`,
    dayWords,
    periodWords: ({ from, to }) => (from === to ? dayWords(from) : `${dayWords(from)} to ${dayWords(to)}`),
    command: ({ from, to }) => make("code", {}, `citewatch report --from ${from} --to ${to} ${data.report_options}`),
    matching: (share) => `${Math.floor(share * 100 + 1e-9)}% matches`, // never rounded up to 100%
    spoken: (name) => name.replaceAll("_", " ").replace(/^http|^pdf|^tls/, (initials) => initials.toUpperCase()),
  };
})();
