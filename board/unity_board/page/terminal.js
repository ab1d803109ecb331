// The terminal has a page of its own, because xterm.js writes styles that the board's policy forbids.
const FONTS = 'ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace';
const PASTE_PIECE = 32_768;
const message = document.getElementById("message");

function stop(text) {
  message.querySelector("p").textContent = text;
  message.querySelector("button").hidden = message.hidden = false;
}

function load(tag, attributes) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement(tag), attributes, { onload, onerror }));
  });
}

function drawTerminal() {
  const theme = { background: "#15151e", foreground: "#e9e9f2", selectionBackground: "#5b46d699" };
  const options = { fontFamily: FONTS, fontSize: 13, scrollback: 0, macOptionClickForcesSelection: true, theme };
  const terminal = new Terminal(options);
  const fitter = new FitAddon.FitAddon();
  terminal.loadAddon(fitter);
  terminal.open(document.getElementById("screen"));
  fitter.fit();
  addEventListener("resize", () => fitter.fit());
  terminal.attachCustomKeyEventHandler((event) => isForTerminal(event, terminal));
  // Unless tmux asks for the mouse, the wheel would send arrow keys, and so change the answer to a dialog.
  terminal.attachCustomWheelEventHandler(() => terminal.modes.mouseTrackingMode !== "none");
  terminal.focus();
  return terminal;
}

function isForTerminal(event, terminal) {
  const key = event.key.toLowerCase();
  if (key === "enter" && event.shiftKey) {
    // The client makes a new line of a line feed, and would submit on the carriage return that xterm.js sends.
    if (event.type === "keydown") terminal.input("\n");
    event.preventDefault();
    return false;
  }
  // Tab belongs to the session, so F2 and Shift+F2 take its place.
  if (key === "f2") parent.document.getElementById(event.shiftKey ? "tab:terminal" : "past-terminal")?.focus();
  const isClipboard = event.ctrlKey && !event.altKey && (key === "v" || (key === "c" && terminal.hasSelection()));
  return key !== "f2" && !isClipboard;
}

function connect(terminal) {
  const protocols = ["unity", `token.${localStorage.getItem(TOKEN)}`];
  const socket = new WebSocket(`ws://${location.host}/socket?${location.hash.slice(1)}`, protocols);
  socket.binaryType = "arraybuffer";
  const send = (data) => socket.readyState === WebSocket.OPEN && socket.send(data);
  const sendSize = () => send(JSON.stringify({ rows: terminal.rows, columns: terminal.cols }));
  socket.onopen = sendSize;
  socket.onclose = () => stop("The connection to the board was lost. The session runs on.");
  socket.onmessage = ({ data }) => {
    if (typeof data === "string") {
      socket.onclose = null;
      socket.close();
      return stop(data);
    }
    message.hidden = true;
    terminal.write(new Uint8Array(data));
  };
  terminal.onResize(sendSize);
  terminal.onBinary((text) => send(Uint8Array.from(text, (character) => character.charCodeAt(0))));
  terminal.onData((text) => {
    const bytes = new TextEncoder().encode(text);
    for (let start = 0; start < bytes.length; start += PASTE_PIECE) send(bytes.subarray(start, start + PASTE_PIECE));
  });
}

async function start() {
  const outcome = await perform("prepare-terminal");
  if (!outcome.ok) return stop(outcome.text);
  await Promise.all([
    load("link", { rel: "stylesheet", href: "/xterm/xterm.css" }),
    load("script", { src: "/xterm/xterm.js" }),
    load("script", { src: "/xterm/addon-fit.js" }),
  ]);
  connect(drawTerminal());
}

message.querySelector("button").onclick = () => location.reload();
start().catch(() => stop("xterm.js could not be loaded."));
