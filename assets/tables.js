// Keeps each table's chosen row, search and order in step with the address.
(() => {
  const grids = new Map(); // the grid's API: its context
  const lastChosen = new WeakMap();
  const selectable = (context) => Object.keys(context.select).length > 0;

  function follow(api, context) {
    const view = reproscope.view();
    const find = view[`${context.name}.find`] ?? "";
    if (find !== (api.getGridOption("quickFilterText") ?? "")) {
      api.setGridOption("quickFilterText", find);
      const box = document.getElementById(JSON.stringify({ search: context.name }));
      if (box && box !== document.activeElement) {
        dash_clientside.set_props({ search: context.name }, { value: find });
      }
    }
    const order = view[`${context.name}.sort`] ?? "";
    if (order !== orderOf(api)) {
      const state = order.split(",").map((key, sortIndex) => ({
        colId: key.replace(/^-/, "").replace(/%2C|%2D|%25/g, decodeURIComponent),
        sort: key[0] === "-" ? "desc" : "asc",
        sortIndex,
      }));
      api.applyColumnState({ state, defaultState: { sort: null } });
    }
    // Setting a row's data again has its classes worked out again, and keeps the keyboard's place.
    if (!selectable(context)) return;
    api.getRenderedNodes().forEach((row) => row.updateData(row.data));
    const chosen = JSON.stringify(Object.keys(context.select).map((name) => view[name]));
    const wanted = { ...context.chosen, ...view };
    if (chosen !== lastChosen.get(api)) api.ensureNodeVisible((row) => isChosen(row.data, context, wanted));
    lastChosen.set(api, chosen);
  }

  function orderOf(api) {
    const escaped = (name) => name.replace(/[%,]/g, encodeURIComponent).replace(/^-/, "%2D");
    return api
      .getColumnState()
      .filter((column) => column.sort)
      .sort((a, b) => a.sortIndex - b.sortIndex)
      .map((column) => (column.sort === "desc" ? "-" : "") + escaped(column.colId))
      .join(",");
  }

  // Drawing a row is also how a new grid makes itself known: its first events precede any listener.
  function isChosenRow({ api, data, context }) {
    if (!grids.has(api)) setTimeout(followAll);
    grids.set(api, context);
    return isChosen(data, context);
  }

  function isChosen(data, context, view = { ...context.chosen, ...reproscope.view() }) {
    const matches = ([name, field]) => String(data[field]) === view[name];
    return selectable(context) && Object.entries(context.select).every(matches);
  }

  function chooseRow({ data, context, event }) {
    if (!selectable(context)) return;
    const changes = Object.entries(context.select).map(([name, field]) => [name, data[field]]);
    reproscope.choose(Object.fromEntries(changes), event.target);
  }

  const handlers = {
    cellClicked: chooseRow,
    cellKeyDown({ api, context, event }) {
      // The grid has moved the focus by now. An arrow chooses only where the detail is in view.
      const isStep = ["ArrowUp", "ArrowDown"].includes(event.key) && event.target.closest(".split");
      const row = api.getDisplayedRowAtIndex(api.getFocusedCell()?.rowIndex);
      if (row && (isStep || event.key === "Enter")) chooseRow({ data: row.data, context, event });
    },
    sortChanged({ api, context, source }) {
      if (source !== "uiColumnSorted") return;
      reproscope.setView({ [`${context.name}.sort`]: orderOf(api) }, { replace: true });
    },
  };

  function followAll() {
    for (const [api, context] of grids) api.isDestroyed() ? grids.delete(api) : follow(api, context);
  }

  addEventListener("reproscope:view", followAll);

  window.dashAgGridFunctions = {
    isChosenRow,
    onTableEvent: (event) => handlers[event.type](event),
    // Tab leaves the grid rather than walking through thousands of cells; arrows move within it.
    leaveGrid: () => false,
  };
})();
