"use strict";
const POLL_MS = 600;
const live = document.body.dataset.mode === "live";
const byId = (id) => document.getElementById(id);
const selected = () => new URLSearchParams(location.hash.slice(1)).get("session") ?? "";

// An update must not take away what the reader has opened, scrolled to or focused.
function replace(part, html) {
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  const open = [...part.querySelectorAll("details[open]")].map((details) => details.id);
  const scrolled = [...part.querySelectorAll(".scroll")].map((box) => [box.id, box.scrollTop]);
  part.innerHTML = html;
  for (const id of open) byId(id)?.setAttribute("open", "");
  for (const [id, top] of scrolled) byId(id)?.scrollTo(0, top);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function markSelected() {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  byId(`open:${selected()}`)?.setAttribute("aria-current", "true");
}

function showConnection(up) {
  const text = up ? "Live" : "Not connected: run unity board again";
  if (byId("connection").textContent === text) return;
  byId("connection").textContent = text;
  byId("connection").className = up ? "live" : "lost";
}

async function refresh() {
  const query = new URLSearchParams(location.search);
  query.set("selected", selected());
  for (const part of document.querySelectorAll("[data-version]")) query.set(part.id, part.dataset.version);
  try {
    const changed = await (await fetch(`/parts?${query}`)).json();
    if (query.get("selected") !== selected()) return;
    for (const [id, { html, version }] of Object.entries(changed)) {
      replace(byId(id), html);
      byId(id).dataset.version = version;
    }
    markSelected();
    showConnection(true);
  } catch {
    showConnection(false);
  }
}

async function select() {
  const opener = document.querySelector("[aria-current]")?.id;
  if (live) await refresh();
  else replace(byId("session"), byId(`detail:${selected()}`)?.innerHTML ?? "");
  markSelected();
  if (selected()) {
    byId("session").focus({ preventScroll: true });
    byId("session").scrollIntoView();
  } else if (location.hash.length > 1) {
    byId(location.hash.slice(1))?.scrollIntoView();
  } else if (opener) {
    byId(opener)?.focus();
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MS);
}

addEventListener("hashchange", select);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && selected()) location.hash = "";
});
addEventListener("click", async ({ target }) => {
  if (!target.matches(".command button")) return;
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
if (selected()) select();
if (live) poll();
