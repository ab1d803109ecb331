// Keeping the page up to date, and saying truthfully whether it is.
const POLL_MS = 600;
const HANGING_MS = 5000;
const CONNECTION = {
  live: "Live",
  hanging: "Not responding",
  lost: "Not connected: run unity board again",
  locked: "Locked",
};
const announced = new Map();
let latestRequest = 0;
let latestShown = 0;

function showConnection(state) {
  if (document.body.dataset.connection === state) return;
  document.body.dataset.connection = state;
  byId("connection").textContent = CONNECTION[state];
  showWaiting();
}

// A hidden tab asks only who is waiting. Browsers slow its timers to one a minute, so the server does the pausing.
async function refresh({ hidden = false } = {}) {
  const query = new URLSearchParams({ selected: chosen("session"), tab: chosen("tab") });
  if (hidden) query.set("hidden", "1");
  if (document.hasFocus()) query.set("front", "1");
  for (const part of document.querySelectorAll("[data-version]")) query.set(part.id, part.dataset.version);
  const request = ++latestRequest;
  const selection = location.hash;
  const hanging = setTimeout(() => request > latestShown && showConnection("hanging"), HANGING_MS);
  try {
    const response = await ask(`/parts?${query}`);
    if (response.status === 403) return showConnection("locked");
    if (!response.ok) return showConnection("hanging");
    const changed = await response.json();
    if (request < latestShown || location.hash !== selection) return;
    latestShown = request;
    for (const [id, { html, version }] of Object.entries(changed)) {
      update(byId(id), html);
      byId(id).dataset.version = version;
    }
    markSelected();
    showConnection("live");
    showWaiting();
  } catch {
    showConnection("lost");
  } finally {
    clearTimeout(hanging);
  }
}

function showWaiting() {
  const isLive = document.body.dataset.connection === "live";
  const waiting = [...document.querySelectorAll("aside [data-waiting]")];
  const count = isLive && waiting.length ? `(${waiting.length}) ` : "";
  const project = document.querySelector("h1")?.textContent;
  document.title = project ? `${count}${project} · Unity` : "Unity";
  byId("notify").hidden = !isLive || window.Notification?.permission !== "default";
  if (isLive) announce(waiting, project);
}

function announce(waiting, project) {
  const occasions = new Map(waiting.map((row) => [`${row.id} ${row.dataset.since}`, row]));
  for (const [occasion, notification] of announced) {
    if (occasions.has(occasion)) continue;
    notification?.close();
    announced.delete(occasion);
  }
  for (const [occasion, row] of occasions) {
    if (!announced.has(occasion)) announced.set(occasion, notify(row, project));
  }
}

function notify(row, project) {
  if (window.Notification?.permission !== "granted") return null;
  const link = row.querySelector(".name");
  const options = { body: `${project}: it needs ${row.dataset.waiting}`, tag: row.id };
  const notification = new Notification(`${link.textContent} is waiting for you`, options);
  notification.onclick = () => {
    window.focus();
    location.hash = link.hash;
    scrollTo(0, 0);
  };
  return notification;
}

async function poll() {
  for (;;) {
    const hidden = document.hidden && latestShown > 0;
    await refresh({ hidden });
    if (hidden && document.body.dataset.connection === "live") continue;
    await new Promise((resume) => setTimeout(resume, POLL_MS));
  }
}

async function enter() {
  const ticket = new URLSearchParams(location.search).get("ticket");
  if (!ticket) return;
  history.replaceState(null, "", `/${location.hash}`);
  const { token } = await post("/enter", { ticket });
  if (token) localStorage.setItem(TOKEN, token);
}

byId("notify").addEventListener("click", () => Notification.requestPermission().then(showWaiting));
addEventListener("hashchange", () => select(refresh));
addEventListener("visibilitychange", () => document.hidden || refresh());
enter().then(() => select(refresh)).then(poll);
