// Asking the server. Storage is kept apart by port, as cookies are not, and the token in it dies with the server.
const TOKEN = "unity-board-token";

function ask(path, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}`, "Content-Type": "application/json" };
  // Under the page's "no-referrer", Firefox and Safari would send `Origin: null`.
  return fetch(path, { headers, referrerPolicy: "strict-origin", ...options });
}

async function post(path, fields = {}) {
  try {
    const response = await ask(path, { method: "POST", body: JSON.stringify(fields) });
    return await response.json();
  } catch {
    return { ok: false, text: "The board did not answer. Check whether this was done before you try again." };
  }
}
