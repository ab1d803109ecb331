// Buttons and forms. `data-action` does something; `data-dialog` first opens a form, filled from the other `data-`.
const NOTICE_MS = 5000;

function fieldsOf(button) {
  const { action, dialog, ...fields } = button.dataset;
  if (fields.task) fields.spec = [fields.text, fields.notes].filter(Boolean).join("\n\n");
  return fields;
}

async function act(control, action, fields) {
  if (control.ariaBusy) return null;
  control.ariaBusy = "true";
  const progress = setTimeout(refresh, 200);
  const outcome = await post(`/actions/${action}`, fields);
  clearTimeout(progress);
  control.ariaBusy = null;
  refresh();
  return outcome;
}

function showOutcome(outcome, fields) {
  const notice = byId("notice").content.firstElementChild.cloneNode(true);
  notice.classList.toggle("failed", !outcome.ok);
  notice.querySelector("p").textContent = outcome.text;
  notice.querySelector(".dismiss").onclick = () => notice.remove();
  const handBack = notice.querySelector("[data-dialog]");
  handBack.hidden = !outcome.feedback;
  Object.assign(handBack.dataset, { session: fields.session, name: fields.name, text: outcome.feedback });
  byId("notices").append(notice);
  // Errors, and anything with more than a line to read, stay until they are dismissed.
  if (outcome.ok && !outcome.text.includes("\n")) setTimeout(() => notice.remove(), NOTICE_MS);
  if (outcome.session) location.hash = outcome.session;
}

async function openDialog(name, fields) {
  document.querySelector("dialog[open]")?.close();
  const dialog = byId(`dialog:${name}`);
  const form = dialog.querySelector("form");
  // A draft survives Esc, as long as the form is opened for the same thing.
  if (form.opener !== JSON.stringify(fields)) {
    form.reset();
    for (const input of form.querySelectorAll("[name]:not([type=checkbox], select)")) {
      input.value = fields[input.name] ?? "";
    }
  }
  form.opener = JSON.stringify(fields);
  form.fields = fields;
  form.querySelector(".problem").textContent = "";
  for (const place of form.querySelectorAll("[data-shows]")) place.textContent = fields[place.dataset.shows] ?? "";
  for (const part of form.querySelectorAll("[data-when]")) part.hidden = !fields.can.split(" ").includes(part.dataset.when);
  dialog.showModal();
  if (form.dataset.preview) await preview(form, fields);
}

async function preview(form, fields) {
  const confirm = form.querySelector(".primary");
  confirm.disabled = true;
  const outcome = await post(`/actions/${form.dataset.preview}`, fields);
  if (form.fields !== fields) return;
  form.querySelector(outcome.ok ? "[data-shows=preview]" : ".problem").textContent = outcome.text;
  confirm.disabled = !outcome.ok;
}

addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const dialog = form.closest("dialog");
  const opened = form.fields;
  const fields = { ...opened, ...Object.fromEntries(new FormData(form)) };
  const action = event.submitter.value;
  // A slow action must not tie up the page: the form can be closed, and used for something else meanwhile.
  if (form.ariaBusy && form.busyWith !== form.opener) form.ariaBusy = null;
  form.busyWith = form.opener;
  form.querySelector(".problem").textContent = "";
  const outcome = await act(form, action, fields);
  if (!outcome) return;
  const isShowing = dialog.open && form.fields === opened;
  if (isShowing && !outcome.ok && !outcome.feedback) {
    form.querySelector(".problem").textContent = outcome.text;
    return;
  }
  if (isShowing) dialog.close();
  if (outcome.ok && form.fields === opened) form.opener = "";
  showOutcome(outcome, fields);
});

// The second click of a double click would land on whatever the first one put in its place.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, dialog")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener("click", async ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if (button.matches(".cancel")) {
    button.closest("dialog").close();
  } else if (button.dataset.dialog) {
    openDialog(button.dataset.dialog, button.form?.fields ?? fieldsOf(button));
  } else if (button.dataset.action) {
    const fields = fieldsOf(button);
    const outcome = await act(button, button.dataset.action, fields);
    if (outcome) showOutcome(outcome, fields);
  }
});

addEventListener("keydown", (event) => {
  const form = event.target.closest?.("form");
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit(form.querySelector(".primary"));
});
