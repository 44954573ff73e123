// Calls to the server. Addresses are relative, so that a proxy may serve it under any path.

import { byId } from "./ui.js";

const storedKey = "syrinx-api-key";
let asking = null;

function askForKey(wasWrong) {
  asking ??= new Promise((resolve, reject) => {
    const dialog = byId("key-dialog");
    byId("key-hint").textContent = wasWrong ? "That key was refused. Try again." : "It is kept until you close this tab.";
    dialog.returnValue = "";
    dialog.addEventListener("close", () => {
      asking = null;
      if (dialog.returnValue) {
        sessionStorage.setItem(storedKey, byId("key").value.trim());
        resolve();
      } else {
        reject(new Error("This server needs its API key. Reload the page to give it."));
      }
      byId("key").value = "";
    }, { once: true });
    dialog.showModal();
  });
  return asking;
}

function errorOf({ message, code }) {
  return Object.assign(new Error(message), { code });
}

async function call(path, options = {}) {
  for (;;) {
    const key = sessionStorage.getItem(storedKey);
    const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const response = await fetch(path, { ...options, headers }).catch((error) => {
      throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Check that it is running.");
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const body = await response.json().catch(() => ({}));
      throw errorOf(body.error ?? { message: `The server answered ${response.status}.` });
    }
    if (key === sessionStorage.getItem(storedKey)) await askForKey(key !== null);
  }
}

export async function status() {
  return (await call("v1/status")).json();
}

export async function listVoices() {
  return (await (await call("v1/audio/voices")).json()).data;
}

// addVoice makes a temporary voice unless the fields have a name.
export async function addVoice(recording, fields, signal) {
  const body = new FormData();
  for (const [field, value] of Object.entries(fields)) body.set(field, value);
  body.set("audio_sample", recording, "clip");
  return (await call("v1/audio/voices", { method: "POST", body, signal })).json();
}

export async function deleteVoice(id) {
  await call(`v1/audio/voices/${encodeURIComponent(id)}`, { method: "DELETE" });
}

// speak yields the server's events, and throws unless the last says that the speech is whole.
export async function* speak(fields, signal) {
  const response = await call("v1/audio/speech", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...fields, response_format: "wav", stream_format: "sse", progress: true }),
    signal,
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    signal.throwIfAborted();
    if (done) throw new Error("The server stopped before the speech was finished.");
    const lines = (unread + value).split("\n");
    unread = lines.pop();
    for (const line of lines.filter((line) => line.startsWith("data: "))) {
      const event = JSON.parse(line.slice("data: ".length));
      if (event.error) throw errorOf(event.error);
      yield event;
      if (event.type === "speech.audio.done") return;
    }
  }
}

// watchDownloads tells of any model that the server is fetching, until the function that it returns is called.
export function watchDownloads(show) {
  let watching = true;
  const timer = setInterval(async () => {
    const { download } = await status().catch(() => ({}));
    if (!watching || !download) return;
    const share = download.done / download.total;
    show(`Downloading a model of ${Math.ceil(download.total / 1e6)} MB, once: ${5 * Math.floor(20 * share)}%.`, share);
  }, 1000);
  return () => {
    watching = false;
    clearInterval(timer);
  };
}
