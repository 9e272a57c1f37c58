// What links and buttons do in the browser itself.
(() => {
  const publicAddress = (box) =>
    (box.dataset.origin || location.origin) + location.pathname + location.search;

  async function copy(button) {
    const address = button.closest("dialog")?.querySelector(".this-address");
    const text = address ? publicAddress(address) : button.dataset.text;
    if (navigator.clipboard) await navigator.clipboard.writeText(text);
    else {
      // A lab server on plain http has no clipboard API.
      getSelection().selectAllChildren(address ?? button.closest("figure").querySelector("pre"));
      document.execCommand("copy");
    }
    button.classList.add("done");
    setTimeout(() => button.classList.remove("done"), 1500);
  }

  const actions = {
    "a.with-view": (link) => (link.search = location.search),
    "a.in-app"(link, event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      reproscope.open(link.href);
    },
    ".back": () => history.back(),
    ".copy": copy,
    ".close": (button) => button.closest("dialog").close(),
    "[data-opens]"(button) {
      const dialog = document.getElementById(button.dataset.opens);
      const address = dialog.querySelector(".this-address");
      if (address) address.textContent = publicAddress(address);
      dialog.showModal();
    },
    "[data-action]"(button) {
      const section = button.closest(".section")?.dataset.name;
      const data = { ...button.dataset, section, query: location.search, serial: Date.now() };
      dash_clientside.set_props("pressed", { data });
    },
  };

  // In the capture phase, so that a declined deletion never reaches Dash.
  document.addEventListener(
    "click",
    (event) => {
      const danger = event.target.closest(".danger, [data-confirm]");
      const question = danger?.dataset.confirm ?? "Delete it for good? This cannot be undone.";
      if (danger && !confirm(question)) return event.stopPropagation();
      if (event.target.matches("dialog")) event.target.close();
      for (const [selector, act] of Object.entries(actions)) {
        const element = event.target.closest(selector);
        if (element) act(element, event);
      }
    },
    true,
  );
})();
