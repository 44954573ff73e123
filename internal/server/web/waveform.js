// Draws speech as bars, in the accent colour as far as it has been played.

const barWidth = 3;
const barPitch = 5;

export class Waveform {
  #canvas;
  #audio;
  #samples = new Int16Array();
  #share = 1;
  #peaks = null;
  #frame = 0;

  constructor(canvas, audio) {
    this.#canvas = canvas;
    this.#audio = audio;
    new ResizeObserver(() => this.show(this.#samples, this.#share)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
    for (const event of ["play", "seeked", "ended"]) audio.addEventListener(event, () => this.#redraw());
    canvas.addEventListener("click", ({ offsetX }) => {
      if (audio.duration) audio.currentTime = (audio.duration * offsetX) / canvas.clientWidth;
    });
  }

  // show spreads the samples over a share of the width.
  show(samples, share = 1) {
    this.#samples = samples;
    this.#share = share;
    this.#peaks = null;
    this.#redraw();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
      if (!this.#audio.paused) this.#redraw();
    });
  }

  #measure(bars) {
    const peaks = new Float32Array(bars);
    const samples = this.#samples;
    const barsPerSample = (bars * this.#share) / samples.length;
    for (let i = 0; i < samples.length; i++) {
      const bar = Math.floor(i * barsPerSample);
      peaks[bar] = Math.max(peaks[bar], Math.abs(samples[i]));
    }
    const highest = Math.max(1, ...peaks);
    return peaks.map((peak) => peak / highest);
  }

  #draw() {
    const canvas = this.#canvas;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);

    const margin = 12;
    const peaks = (this.#peaks ??= this.#measure(Math.max(1, Math.floor((width - 2 * margin) / barPitch))));
    const { currentTime, duration, paused } = this.#audio;
    const playing = duration && (!paused || currentTime > 0);
    const lit = this.#samples.length === 0 ? 0 : this.#share < 1 || !playing ? this.#share : currentTime / duration;
    const style = getComputedStyle(canvas);
    const [accent, plain] = ["--accent", "--edge"].map((name) => style.getPropertyValue(name));
    peaks.forEach((peak, bar) => {
      const length = Math.max(2, peak * (height - 2 * margin));
      pen.fillStyle = bar < lit * peaks.length ? accent : plain;
      pen.beginPath();
      pen.roundRect(margin + bar * barPitch, (height - length) / 2, barWidth, length, barWidth / 2);
      pen.fill();
    });
  }
}
