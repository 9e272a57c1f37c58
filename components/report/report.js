// Brings the report to life with no server: figures, tables, and the items that it carries.
const items = JSON.parse(document.getElementById("items").textContent);
const inView = (selector) => document.querySelectorAll(`.panel:not([hidden]) ${selector}`);
const isPart = (part, view) => Object.entries(part).every(([name, value]) => view[name] === value);
const asSaved = new Map(); // a detail: its HTML when the report was made
const showing = new Map(); // a detail: its item

reproscope.items = async ({ find = "", tab }) => {
  const has = (text) => find.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const found = items.filter((item) => (tab ? item.tab === tab : has(`${item.label} ${item.keywords}`)));
  return tab ? found : found.toSorted((a, b) => has(b.label) - has(a.label)).slice(0, 30);
};

function unpacked({ html }) {
  const bytes = Uint8Array.from(atob(html), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

async function showDetail(detail) {
  const [view, tab] = [reproscope.view(), detail.parentElement.dataset.tab];
  const own = items.filter((item) => item.tab === tab);
  const isChosen = detail.dataset.uses.split(" ").some((name) => name in view);
  const item = isChosen ? (own.find((each) => isPart(each.view, view)) ?? null) : undefined;
  if (item === showing.get(detail)) return;
  showing.set(detail, item);
  const absent = `<p class="warning">This report holds the details of the first ${own.length}, and this is not among them.</p>`;
  const html = item ? await unpacked(item) : item === null ? absent : asSaved.get(detail);
  if (item !== showing.get(detail)) return;
  detail.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  detail.lastElementChild.innerHTML = html;
}

async function show() {
  await Promise.all([...inView(".section + .section")].map(showDetail));
  for (const source of inView("script.figure")) {
    source.className = "";
    const plot = await Plotly.newPlot(source.previousElementSibling.firstElementChild, JSON.parse(source.textContent));
    plot.on("plotly_click", ({ points }) => reproscope.choosePoint(plot, points[0]));
  }
  for (const table of inView(".plain-table")) {
    if (!table.onclick) enliven(table);
    const view = { ...JSON.parse(table.dataset.chosen), ...reproscope.view() };
    for (const row of table.querySelectorAll("[data-view]")) {
      const was = row.classList.contains("chosen");
      if (row.classList.toggle("chosen", isPart(JSON.parse(row.dataset.view), view)) && !was) {
        const [top, room] = [row.offsetTop - 2 * row.offsetHeight, table.clientHeight - 4 * row.offsetHeight];
        table.scrollTop = Math.max(top - room, Math.min(table.scrollTop, top));
      }
    }
  }
}

function enliven(table) {
  const body = table.querySelector("tbody");
  const rows = [...body.rows];
  table.onclick = ({ target }) => {
    const view = target.closest("[data-view]")?.dataset.view;
    if (view) reproscope.choose(JSON.parse(view), table);
  };
  table.closest("figure").querySelector("input").addEventListener("input", (event) => {
    const wanted = event.target.value.toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  });
  table.querySelectorAll("th button").forEach((button, column) => {
    let direction = 1;
    const cell = (row) => row.cells[column].textContent;
    const number = (row) => parseFloat(cell(row).replaceAll(",", ""));
    const compare = button.dataset.numeric
      ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || direction * (number(a) - number(b))
      : (a, b) => direction * cell(a).localeCompare(cell(b));
    button.addEventListener("click", () => {
      body.append(...rows.sort(compare));
      direction = -direction;
    });
  });
}

for (const detail of document.querySelectorAll(".section + .section")) asSaved.set(detail, detail.lastElementChild.innerHTML);
addEventListener("reproscope:view", show);
addEventListener("popstate", reproscope.showView);
reproscope.showView();
