"use strict";
// What every form of the page needs: the selection, and updating a part in place.
const byId = (id) => document.getElementById(id);
const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

// Nodes that did not change are left alone, and with them the reader's selection, focus, scrolling and terminal.
function update(part, html) {
  const wanted = document.createElement("template");
  wanted.innerHTML = html;
  const focused = document.activeElement;
  updateChildren(part, wanted.content);
  if (!focused.isConnected) refocus(focused, part);
}

// The control that had the focus has moved or gone. Its task's card comes next, and then the part that held it.
function refocus(lost, part) {
  const heirs = [byId(lost.id), byId(`open:${lost.dataset.task}`), part.closest("[tabindex]"), document.querySelector("main")];
  heirs.find((heir) => heir?.checkVisibility())?.focus({ preventScroll: true });
}

function updateChildren(parent, wanted) {
  const named = new Map([...parent.children].filter((child) => child.id).map((child) => [child.id, child]));
  const staying = new Set([...wanted.children].map((child) => child.id));
  for (const [id, child] of named) if (!staying.has(id)) child.remove();
  let place = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    let match = named.get(node.id);
    if (match) {
      // Moving an element would drop its focus, so whatever has no id gives way to it.
      while (place !== match && !place.id) place = removed(place);
    } else if (!node.id && place && !place.id && place.nodeName === node.nodeName) {
      match = place;
    }
    if (match && match === place) place = place.nextSibling;
    else parent.insertBefore(match ?? node, place);
    if (match) updateNode(match, node);
  }
  while (place) place = removed(place);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function updateNode(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.data = wanted.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open" && name !== "aria-busy") node.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (node.getAttribute(name) !== value && name !== "open") node.setAttribute(name, value);
  }
  updateChildren(node, wanted);
}

function markSelected() {
  document.querySelector("aside [aria-current]")?.removeAttribute("aria-current");
  byId(`open:${chosen("session")}`)?.setAttribute("aria-current", "true");
}

// `load` fills the selected session's panel.
async function select(load) {
  const opener = document.querySelector("aside [aria-current]");
  await load();
  markSelected();
  if (!chosen("session")) {
    if (location.hash.length > 1) byId(location.hash.slice(1))?.scrollIntoView();
    else opener?.focus();
  } else if (opener?.id !== `open:${chosen("session")}`) {
    byId("selected").focus({ preventScroll: true });
    const request = [...document.querySelectorAll(".request")].find(({ dataset }) => dataset.from === chosen("session"));
    (request ?? byId("selected")).scrollIntoView();
  }
}

async function copy(button, text) {
  const label = button.textContent;
  await navigator.clipboard.writeText(text);
  if (label === "Copied") return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1500);
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && chosen("session") && !document.querySelector("dialog[open]")) location.hash = "";
});
addEventListener("click", ({ target }) => {
  if (target.matches(".command button")) copy(target, target.previousElementSibling.textContent);
});
