// What was typed into a form is kept until it is sent, for each thing that the form was opened for.
function draftKey(form) {
  const { task, session, notice } = form.fields;
  return `draft ${JSON.stringify([form.closest("dialog").id, task, session, notice])}`;
}

function keepDraft(form) {
  const inputs = [...form.querySelectorAll("[name]")];
  const draft = inputs.map((input) => [input.name, input.type === "checkbox" ? input.checked : input.value]);
  try {
    sessionStorage.setItem(draftKey(form), JSON.stringify(Object.fromEntries(draft)));
  } catch {
    // It is too large for the browser's storage, and for the server too.
  }
}

function fillForm(form) {
  form.reset();
  const draft = JSON.parse(sessionStorage.getItem(draftKey(form))) ?? {};
  for (const input of form.querySelectorAll("[name]")) {
    if (input.type === "checkbox") input.checked = draft[input.name] ?? input.checked;
    else input.value = draft[input.name] ?? form.fields[input.name] ?? input.value;
  }
}

addEventListener("input", ({ target }) => target.form?.fields && keepDraft(target.form));

// A request's forms are not dialogs, and go by their ids.
const requestDraftKey = (input) => `draft ${input.form.id} ${input.name}`;
addEventListener("input", ({ target }) => {
  if (target.matches(".request input:not([type])")) sessionStorage.setItem(requestDraftKey(target), target.value);
});
new MutationObserver(() => {
  for (const input of document.querySelectorAll(".request input:not([type])")) {
    input.value ||= sessionStorage.getItem(requestDraftKey(input)) ?? "";
  }
}).observe(byId("requests"), { childList: true });
