// Asking the server. Storage is kept apart by port, as cookies are not, and the token in it dies with the server.
const TOKEN = "unity-board-token";
const JOB_POLL_MS = 250;

function ask(path, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}`, "Content-Type": "application/json" };
  // Under the page's "no-referrer", Firefox and Safari would send `Origin: null`.
  return fetch(path, { headers, referrerPolicy: "strict-origin", ...options });
}

const post = (path, fields = {}) => answerTo(path, { method: "POST", body: JSON.stringify(fields) });

async function answerTo(path, options) {
  try {
    const response = await ask(path, options);
    return await response.json();
  } catch {
    return { ok: false, text: "The board did not answer. Check whether this was done before you try again." };
  }
}

// An action that takes long is asked about again, so that it holds no connection.
async function perform(action, fields) {
  let outcome = await post(`/actions/${action}`, fields);
  while (outcome.running) {
    await new Promise((resume) => setTimeout(resume, JOB_POLL_MS));
    outcome = await answerTo(`/jobs/${outcome.id}`);
  }
  return outcome;
}
