// Dash drops a request that fails, without a word. Here the reader is told, and a request that
// found the server away is sent again once it is back.
(() => {
  const send = window.fetch.bind(window);
  const root = () => JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
  const isAway = (answer) => !answer || [502, 503, 504].includes(answer.status); // a proxy's word for it
  const attempt = (...request) => send(...request).catch(() => null);
  const banner = Object.assign(document.createElement("div"), { id: "connection", role: "alert", popover: "manual" });
  let waiting = null;

  function say(...parts) {
    // Within an open dialog, since all else is inert meanwhile.
    (document.querySelector("dialog[open]") ?? document.body).append(banner);
    banner.replaceChildren(...parts);
    banner.togglePopover(parts.length > 0);
  }

  // True if the server was away, and false if only that one request failed.
  function untilBack() {
    return (waiting ??= (async () => {
      let wasAway = false;
      while (isAway(await attempt(`${root()}health`, { signal: AbortSignal.timeout(5000) }))) {
        wasAway = true;
        say("The server is away. What you asked for goes on as soon as it is back.");
        await new Promise((resume) => setTimeout(resume, 1000));
      }
      say();
      waiting = null;
      return wasAway;
    })());
  }

  async function explain(answer) {
    if (answer?.status !== 403) return say("The server could not do that. Try again, or reload the page.");
    // In another tab, so that what was typed here is kept.
    const signIn = Object.assign(document.createElement("a"), { href: `${root()}sign-in`, target: "_blank" });
    signIn.append("Sign in");
    say("You are not signed in, so that was not done. ", signIn, ", then try it again here.");
  }

  window.fetch = async (address, options) => {
    if (!String(address).includes("/_dash-")) return send(address, options);
    for (let failures = 0; ; ) {
      const answer = await attempt(address, options);
      if (isAway(answer) && ((await untilBack()) || ++failures < 2)) continue;
      if (!answer?.ok) explain(answer);
      else if (banner.hasChildNodes() && !waiting) say();
      return answer ?? Promise.reject(new TypeError("The connection broke off"));
    }
  };

  // A script that Dash loads on demand is never asked for twice. The address holds the view.
  addEventListener(
    "error",
    async ({ target }) => target instanceof HTMLScriptElement && (await untilBack()) && location.reload(),
    true,
  );
})();
