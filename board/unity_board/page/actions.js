// Buttons and forms. `data-action` does something; `data-dialog` first opens a form, filled from the other `data-`.
// The server keeps each action's progress and outcome, so nothing here is lost with the page.
const NOTICE_MS = 5000;
const MOVED_MS = 500;

function fieldsOf(button) {
  const { action, dialog, ...fields } = button.dataset;
  if (fields.task) fields.spec = [fields.text, fields.notes].filter(Boolean).join("\n\n");
  return fields;
}

async function act(action, fields) {
  const progress = setTimeout(refresh, 200);
  const outcome = await perform(action, fields);
  clearTimeout(progress);
  await refresh();
  return outcome;
}

function flash(outcome) {
  const notice = byId("notice").content.firstElementChild.cloneNode(true);
  notice.classList.toggle("failed", !outcome.ok);
  notice.querySelector("p").textContent = outcome.text;
  notice.querySelector("button").onclick = () => notice.remove();
  byId("notices").append(notice);
  if (outcome.ok) setTimeout(() => notice.remove(), NOTICE_MS);
}

// `follow` takes the user to what has changed. That is not done to one who has since turned to something else.
function showOutcome(outcome, follow) {
  if (!outcome.stays) flash(outcome);
  if (follow && outcome.session) location.hash = outcome.session;
  if (follow && outcome.task) reveal(byId(`open:${outcome.task}`));
}

function reveal(card) {
  card?.closest("details")?.setAttribute("open", "");
  card?.focus();
}

async function dismiss(id) {
  await post(`/jobs/${id}/dismiss`);
  await refresh();
}

function showFields(form) {
  for (const place of form.querySelectorAll("[data-shows]")) place.textContent = form.fields[place.dataset.shows] ?? "";
}

// Each opening has fields of its own, by which a late answer knows whether the form is still the one that asked.
async function openDialog(name, fields) {
  document.querySelector("dialog[open]")?.close();
  const dialog = byId(`dialog:${name}`);
  const form = dialog.querySelector("form");
  form.fields = { ...fields };
  form.ariaBusy = null;
  fillForm(form);
  showFields(form);
  form.querySelector(".problem").textContent = "";
  for (const part of form.querySelectorAll("[data-when]")) part.hidden = !fields.can.split(" ").includes(part.dataset.when);
  dialog.showModal();
  if (form.dataset.preview) await preview(form);
}

// What the form shows is sent back with it, and the server refuses if that is no longer so.
async function preview(form) {
  const opened = form.fields;
  const confirm = form.querySelector(".primary");
  confirm.disabled = true;
  confirm.textContent = "Looking…";
  const { shown, text } = await post(`/previews/${form.dataset.preview}`, opened);
  if (form.fields !== opened) return;
  Object.assign(opened, { preview: "" }, shown);
  showFields(form);
  if (!shown) form.querySelector(".problem").textContent = text;
  confirm.textContent = shown?.confirm || "Nothing to do";
  confirm.disabled = !shown?.confirm;
}

async function submitDialog(form, action) {
  const dialog = form.closest("dialog");
  const opened = form.fields;
  const draft = draftKey(form);
  const sent = sessionStorage.getItem(draft);
  form.ariaBusy = "true";
  form.querySelector(".problem").textContent = "";
  const outcome = await act(action, { ...opened, ...Object.fromEntries(new FormData(form)) });
  if (outcome.ok && sessionStorage.getItem(draft) === sent) sessionStorage.removeItem(draft);
  if (form.fields === opened) form.ariaBusy = null;
  const isShowing = dialog.open && form.fields === opened;
  if (isShowing && !outcome.ok && !outcome.feedback) {
    form.querySelector(".problem").textContent = outcome.text;
    // With no task or session to stay on, it has now been seen.
    if (outcome.id && !opened.task && !opened.session) dismiss(outcome.id);
    if (form.dataset.preview) await preview(form);
    return;
  }
  if (isShowing) dialog.close();
  if (isShowing && document.activeElement.closest("dialog, body:not(:focus-within)")) byId("selected").focus();
  showOutcome(outcome, isShowing);
}

async function actFrom(control, action, fields) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  const since = interactions;
  const outcome = await act(action, fields);
  control.ariaBusy = null;
  showOutcome(outcome, interactions === since);
}

let interactions = 0;
for (const kind of ["pointerdown", "keydown"]) addEventListener(kind, () => interactions++, { capture: true });

addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (!form.fields) actFrom(form, event.submitter.value, Object.fromEntries(new FormData(form)));
  else if (!form.ariaBusy) submitDialog(form, event.submitter.value);
});

// The second click of a double click would land on whatever the first one put in its place.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, dialog")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.matches(".cancel")) button.closest("dialog").close();
  else if (button.dataset.dismiss) dismiss(button.dataset.dismiss);
  else if (button.dataset.dialog) openDialog(button.dataset.dialog, button.form?.fields ?? fieldsOf(button));
  else if (button.dataset.action) actFrom(button, button.dataset.action, fieldsOf(button));
});

addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  const confirm = event.target.closest?.("form")?.querySelector(".primary:enabled, button[value=deny]");
  if (!confirm) return;
  event.preventDefault();
  confirm.form.requestSubmit(confirm);
});

// When a request goes, the next one slides under the pointer. A click that was meant for the first must not allow it.
let requestsMoved;
new MutationObserver(() => {
  byId("requests").classList.add("moved");
  clearTimeout(requestsMoved);
  requestsMoved = setTimeout(() => byId("requests").classList.remove("moved"), MOVED_MS);
}).observe(byId("requests"), { childList: true });
