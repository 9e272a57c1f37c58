// The address's path picks the page, and Dash's controls write to its query string.
Object.assign(reproscope, {
  showPage() {
    this.path = location.pathname;
    const address = { path: this.path, view: this.view(), serial: performance.now() };
    dash_clientside.set_props("address", { data: address });
    this.showView();
  },

  open(href, { replace = false } = {}) {
    history[replace ? "replaceState" : "pushState"](null, "", href);
    scrollTo(0, 0);
    this.showPage();
  },
});

addEventListener("reproscope:view", () => dash_clientside.set_props("view", { data: reproscope.view() }));
addEventListener("popstate", () =>
  location.pathname === reproscope.path ? reproscope.showView() : reproscope.showPage(),
);

window.dash_clientside = Object.assign(window.dash_clientside ?? {}, {
  reproscope: {
    navigate: (go) => void (go ? reproscope.open(go.href, go) : reproscope.showPage()),

    choose(values, shown) {
      const { inputs_list: [choices], triggered } = dash_clientside.callback_context;
      choices.forEach(({ id }, n) => {
        const touched = triggered.some((t) => t.prop_id === `${JSON.stringify(id)}.value`);
        if (touched && values[n] !== null && values[n] !== shown[n]) {
          dash_clientside.set_props(id, { "data-shown": values[n] });
          reproscope.setView({ [id.choice]: values[n] });
        }
      });
    },

    clickFigure() {
      const { triggered, triggered_id: id } = dash_clientside.callback_context;
      const point = triggered.length === 1 && triggered[0].value?.points[0];
      if (!point) return;
      // Cleared, or Dash would ignore a second click on the same point.
      dash_clientside.set_props(id, { clickData: null });
      reproscope.choosePoint(document.getElementById(JSON.stringify(id)).querySelector(".js-plotly-plot"), point);
    },

    search() {
      const { triggered, triggered_id: id } = dash_clientside.callback_context;
      if (triggered.length !== 1 || typeof triggered[0].value !== "string") return;
      reproscope.setView({ [`${id.search}.find`]: triggered[0].value }, { replace: true });
    },
  },
});
