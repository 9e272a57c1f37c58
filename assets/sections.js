// Asks for each section in view that is missing, or no longer matches the address.
(() => {
  const asked = new WeakMap(); // a section: the values of its parameters, as JSON

  function drawSections() {
    for (const section of document.querySelectorAll("#result .panel:not([hidden]) > .section")) {
      const names = section.dataset.uses.split(" ").filter(Boolean);
      const values = names.map((name) => reproscope.view()[name] ?? null);
      const shown = asked.get(section) ?? JSON.stringify(JSON.parse(section.dataset.shown));
      if (shown === JSON.stringify(values)) continue;
      asked.set(section, JSON.stringify(values));
      const data = Object.fromEntries(names.map((name, n) => [name, values[n]]));
      dash_clientside.set_props({ section: section.dataset.name, part: "view" }, { data });
    }
  }

  // The view may have changed while a result was on its way.
  const seen = new WeakSet();
  new MutationObserver(() => {
    const panel = document.querySelector("#result .panel");
    if (panel && !seen.has(panel) && seen.add(panel)) reproscope.showView();
  }).observe(document.body, { childList: true, subtree: true });
  addEventListener("reproscope:view", drawSections);
})();
