// The switch between light and dark, and the age of the figures.
(() => {
  const { byId, data } = citewatch;
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);

  function remembered(use) {
    try {
      return use(localStorage);
    } catch {
      return null; // the browser forbids storage
    }
  }

  function show() {
    byId("theme").textContent = isDark() ? "Light" : "Dark";
    dispatchEvent(new Event("themechange"));
  }

  const chosen = remembered((storage) => storage.getItem("citewatch-theme"));
  if (chosen) root.dataset.theme = chosen;
  byId("theme").hidden = false;
  byId("theme").onclick = () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    remembered((storage) => storage.setItem("citewatch-theme", root.dataset.theme));
    show();
  };
  system.addEventListener("change", show);
  show();

  // A run that never started cannot post a notice, so the reader's own clock tells.
  const ageDays = Math.floor((Date.now() - Date.parse(data.day)) / 86_400_000);
  if (ageDays >= 2) {
    byId("age").textContent = `${ageDays} days ago`;
    if (byId("standing").classList.replace("under", "caution")) byId("standing").textContent = data.not_up_to_date;
  }
})();
