// What the page's scripts share. Text from logs and pages reaches the document only as text nodes, through `make`.
"use strict";

const citewatch = (() => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const received = new Map();
  const loading = new Map();

  function make(tag, attributes, ...children) {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children.flat().filter(Boolean));
    return element;
  }

  // Data comes as scripts, because a page opened from disk may not fetch.
  function load(name) {
    if (!loading.has(name)) {
      const script = make("script", { src: `${data.files}/${name}.js`, charset: "utf-8" });
      const loaded = new Promise((resolve, reject) => {
        script.onload = () => resolve(received.get(name));
        script.onerror = () => {
          loading.delete(name);
          reject(new Error("This part could not be loaded. If a newer dashboard has been published, reload the page."));
        };
      });
      loading.set(name, loaded);
      document.head.append(script);
    }
    return loading.get(name);
  }

  return {
    data,
    make,
    load,
    receive: (name, content) => received.set(name, content),
    byId: (id) => document.getElementById(id),
    number: (count) => count.toLocaleString("en"),
    percent: (share) => `${(share * 100).toFixed(2)}%`,
    matching: (share) => `${Math.floor(share * 100 + 1e-9)}% matches`, // never rounded up to 100%
    spoken: (name) => name.replaceAll("_", " ").replace(/^http|^pdf|^tls/, (initials) => initials.toUpperCase()),
  };
})();
