// What both cards use. Text reaches the page only through textContent.

export const byId = (id) => document.getElementById(id);

// Messages are a card's status line and its error line.
export class Messages {
  constructor(card) {
    this.status = byId(`${card}-status`);
    this.error = byId(`${card}-error`);
  }

  say(text, warnings = []) {
    const lines = [text, ...warnings.map((warning) => `Note: ${warning}.`)].join("\n");
    // Screen readers would read the same words again.
    if (this.status.textContent !== lines) this.status.textContent = lines;
    this.error.textContent = "";
  }

  fail(error) {
    if (error.name === "AbortError") return;
    this.status.textContent = "";
    this.error.textContent = error.message.replace(/^./, (first) => first.toUpperCase()).replace(/[^.?]$/, "$&.");
  }
}

// setBusy leaves the button its focus, which disabling it would take away.
export function setBusy(button, busy) {
  button.setAttribute("aria-disabled", busy);
}

export function isBusy(button) {
  return button.getAttribute("aria-disabled") === "true";
}

// setSource frees the audio that the element had before.
export function setSource(audio, blob) {
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(blob);
}
