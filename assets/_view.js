// The address holds the view, in the page and in the report. This file's name has it load first.
window.reproscope = {
  view: () => Object.fromEntries(new URLSearchParams(location.search)),

  setView(changes, { replace = false } = {}) {
    const query = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === null || value === "") query.delete(name);
      else query.set(name, value);
    }
    const search = query.size ? `?${query}` : "";
    if (search === location.search) return;
    history[replace ? "replaceState" : "pushState"](null, "", location.pathname + search);
    this.showView();
  },

  showView: () => dispatchEvent(new Event("reproscope:view")),

  // After a click on a row or a point: sets the view, and brings what that changes into sight.
  choose(changes, from, options) {
    const using = [...document.querySelectorAll(`.section[data-uses~="${Object.keys(changes)[0]}"]`)];
    const panel = from.closest(".panel");
    const target = using.findLast((section) => panel.contains(section)) ?? using[0];
    if (target) changes = { ...changes, tab: this.tabParameter(target.closest(".panel").dataset.tab) };
    this.setView(changes, options);
    if (target?.getBoundingClientRect().top > innerHeight * 0.7) target.scrollIntoView({ behavior: "smooth" });
  },

  choosePoint(plot, point) {
    const trace = plot.data[point.curveNumber];
    const place = (by) => (typeof point[by] === "string" ? trace[by].indexOf(point[by]) : Math.round(point[by]));
    const changes = Object.entries(trace.meta?.selects ?? {}).map(([name, [by, values]]) => [
      name,
      values[by === "point" ? point.pointNumber : place(by)],
    ]);
    if (changes.length) this.choose(Object.fromEntries(changes), plot);
  },

  tabParameter: (name) => (name === document.querySelector(".panel").dataset.tab ? null : name),
};
