// A result's tabs, search box and arrow keys, in the page and in the report.
(() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const openPanel = () => document.querySelector(".panel:not([hidden])");
  const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
  const ordered = new WeakMap(); // a panel: a promise of its items

  // The report, which has no server to ask, replaces this.
  reproscope.items = async (query) => {
    const address = document.querySelector(".finder").dataset.items;
    const answer = await fetch(`${address}?${new URLSearchParams(query)}`);
    return answer.ok ? answer.json() : [];
  };

  function showTab() {
    const panels = all(".panel");
    const current = panels.find((panel) => panel.dataset.tab === reproscope.view().tab) ?? panels[0];
    for (const panel of panels) {
      const tab = document.getElementById(`tab-${panel.dataset.tab}`);
      panel.hidden = panel !== current;
      tab.ariaSelected = panel === current;
      tab.tabIndex = panel === current ? 0 : -1;
    }
    follow();
  }

  const openTab = (tab) => reproscope.setView({ tab: reproscope.tabParameter(tab.dataset.tab) });
  const showItem = (item) => reproscope.setView({ ...item.view, tab: reproscope.tabParameter(item.tab) });

  async function step(by) {
    const panel = openPanel();
    if (!panel.matches(".split")) return;
    if (!ordered.has(panel)) ordered.set(panel, reproscope.items({ tab: panel.dataset.tab }));
    const items = await ordered.get(panel).catch(() => (ordered.delete(panel), []));
    const view = { ...items[0]?.view, ...reproscope.view() };
    const at = items.findIndex((item) => Object.entries(item.view).every(([name, value]) => view[name] === value));
    if (items[at + by]) showItem(items[at + by]);
  }

  function fill(finder) {
    finder.innerHTML = `
      <input type="search" aria-label="Find in this result" role="combobox"
        aria-expanded="false" aria-controls="found" aria-autocomplete="list" autocomplete="off">
      <ul id="found" role="listbox" aria-label="Matches" hidden></ul>
      <button class="button small" data-step="-1" aria-label="Previous item" title="Previous (←)">‹</button>
      <button class="button small" data-step="1" aria-label="Next item" title="Next (→)">›</button>`;
    const [box, list] = finder.children;
    box.placeholder = `Find ${finder.dataset.finds}`;
    let items = [];
    let at = 0;
    let searching = Promise.resolve();

    function draw(isOpen) {
      const rows = items.map((item, n) => {
        const row = Object.assign(document.createElement("li"), { id: `found-${n}`, textContent: item.label });
        row.dataset.place = document.getElementById(`tab-${item.tab}`).textContent;
        row.onmousedown = () => take(item); // before the box loses the focus
        return Object.assign(row, { role: "option", ariaSelected: n === at });
      });
      const nothing = { role: "option", ariaDisabled: true, textContent: "Nothing matches" };
      list.replaceChildren(...(rows.length ? rows : [Object.assign(document.createElement("li"), nothing)]));
      list.hidden = !isOpen;
      box.ariaExpanded = isOpen;
      box.setAttribute("aria-activedescendant", (isOpen && rows[at]?.id) || "");
      rows[at]?.scrollIntoView({ block: "nearest" });
    }

    function take(item) {
      box.value = "";
      items = [];
      draw(false);
      showItem(item);
    }

    async function search(find) {
      const found = find.trim() ? await reproscope.items({ find }) : [];
      if (find !== box.value) return;
      [items, at] = [found, 0];
      draw(find.trim() !== "");
    }

    box.oninput = () => (searching = search(box.value));
    box.onblur = () => draw(false);
    box.onkeydown = async (event) => {
      if (event.key === "Enter") return searching.then(() => items[at] && take(items[at]));
      if (!["ArrowUp", "ArrowDown"].includes(event.key) || !items.length) return;
      event.preventDefault();
      at = (at + STEPS[event.key] + items.length) % items.length;
      draw(true);
    };
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches("[role=tab][data-tab]")) openTab(target);
    if (target.matches("[data-step]")) step(Number(target.dataset.step));
    if (target.matches(".read-all")) {
      target.ariaExpanded = target.ariaExpanded !== "true";
      target.textContent = target.ariaExpanded === "true" ? "Read less" : "Read all";
    }
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const by = STEPS[key];
    const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!by || isModified || !openPanel() || target.closest("input, textarea, dialog, .ag-root-wrapper")) return;
    const isSideways = key === "ArrowLeft" || key === "ArrowRight";
    if (target.matches("[role=tab]") && isSideways) {
      const tabs = all("[role=tab]");
      const next = tabs.at((tabs.indexOf(target) + by) % tabs.length);
      next.focus();
      openTab(next);
    } else if (openPanel().matches(".split") && (isSideways || target.closest(".split > :first-child"))) step(by);
    else return;
    event.preventDefault();
  });

  function follow() {
    const first = (name) => document.getElementsByClassName(name)[0];
    const states = {
      "on-result": first("result-head"),
      "has-findings": first("summary"),
      "on-split": [...document.getElementsByClassName("split")].some((panel) => !panel.hidden),
      "in-brief": first("read-all")?.ariaExpanded === "false",
    };
    for (const [name, state] of Object.entries(states)) document.body.classList.toggle(name, Boolean(state));
    if (first("finder")?.hasChildNodes() === false) fill(first("finder"));
  }

  addEventListener("reproscope:view", showTab, { capture: true }); // before those who ask what is in view
  new MutationObserver(follow).observe(document.body, { childList: true, subtree: true });
  follow();
})();
