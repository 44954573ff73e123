// The list of preset and saved voices.

import * as api from "./api.js";
import { byId, Messages } from "./ui.js";

const messages = new Messages("voice");
const select = byId("voice");
let voices = [];

export const usesClip = () => byId("use-clip").checked;
export const pickedVoice = () => select.value;

export function showPanel(clip) {
  byId(clip ? "use-clip" : "use-list").checked = true;
  byId("clip-panel").hidden = !clip;
  byId("list-panel").hidden = clip;
}

function describe() {
  const voice = voices.find(({ id }) => id === select.value);
  const facts = [voice?.description, voice?.transcript && `Cloned from “${voice.transcript}”`, voice?.licence && `Recordings: ${voice.licence}`];
  byId("voice-about").textContent = facts.filter(Boolean).join(" · ");
  byId("delete").hidden = voice?.kind !== "saved";
}

export async function loadVoices(picked) {
  voices = await api.listVoices();
  select.replaceChildren();
  for (const [kind, label] of [["saved", "Saved voices"], ["preset", "Presets"]]) {
    const group = Object.assign(document.createElement("optgroup"), { label });
    group.append(...voices.filter((voice) => voice.kind === kind).map(({ id, name }) => new Option(name, id)));
    if (group.children.length > 0) select.append(group);
  }
  select.value = picked ?? voices.find(({ kind }) => kind === "preset").id;
  describe();
}

async function deletePicked() {
  const id = select.value;
  if (!confirm(`Delete the voice ${id}? This cannot be undone.`)) return;
  await api.deleteVoice(id);
  await loadVoices();
  select.focus();
  messages.say(`Deleted ${id}.`);
}

export function setUpVoices() {
  for (const id of ["use-list", "use-clip"]) byId(id).addEventListener("change", () => showPanel(usesClip()));
  select.addEventListener("change", describe);
  byId("delete").addEventListener("click", () => deletePicked().catch((error) => messages.fail(error)));
}
