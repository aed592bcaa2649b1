// The clock, with its buttons, slider and keys. It runs evenly, and what is shown is the last frame by then.

class Player {
  /**
   * @param {number[]} times Of the frames.
   * @param {() => void} changed
   */
  constructor(times, changed) {
    this.times = times;
    this.changed = changed;
    this.start = times[0];
    this.end = times[times.length - 1];
    this.time = this.start;
    this.playing = false;
    this.lastTick = 0;
    this.slider = input("slider");
    this.slider.max = `${times.length - 1}`;
    this.slider.oninput = () => this.goToFrame(this.slider.valueAsNumber);
    element("play").onclick = () => this.toggle();
    element("back").onclick = () => this.goToFrame(this.frame() - 1);
    element("forward").onclick = () => this.goToFrame(this.frame() + 1);
  }

  /** @param {number[]} times Others within the same span. */
  setTimes(times) {
    this.times = times;
    this.slider.max = `${times.length - 1}`;
    this.changed();
  }

  frame() {
    return lastUpTo(this.times, this.time);
  }

  shownTime() {
    return this.times[this.frame()];
  }

  /** @param {number} frame */
  goToFrame(frame) {
    this.playing = false;
    this.time = this.times[clamp(frame, 0, this.times.length - 1)];
    this.changed();
  }

  /** @param {number} time */
  goToTime(time) {
    this.goToFrame(lastUpTo(this.times, time + SAME_TIME));
  }

  toggle() {
    if (this.playing) return this.goToFrame(this.frame());
    if (this.time >= this.end) this.time = this.start;
    this.playing = true;
    this.lastTick = performance.now();
    this.changed();
  }

  /** Moves on by the time since the last tick, but not by all that a hidden tab has missed. */
  tick() {
    const LONGEST_TICK = 0.25;
    const now = performance.now();
    if (this.playing && this.time < this.end) {
      const seconds = Math.min((now - this.lastTick) / 1000, LONGEST_TICK);
      this.time = Math.min(this.time + seconds * Number(input("speed").value), this.end);
    } else if (this.playing && input("loop").checked && this.end > this.start) this.time = this.start;
    else this.playing = false;
    this.lastTick = now;
    this.slider.value = `${this.frame()}`;
    element("play").setAttribute("aria-pressed", `${this.playing}`);
  }

  /**
   * Returns whether the key was one of its own.
   * @param {KeyboardEvent} event
   */
  press({ key, shiftKey }) {
    const stride = shiftKey ? 10 : 1;
    /** @type {Record<string, number | undefined>} */
    const moves = { ArrowLeft: -stride, ArrowRight: stride, Home: -Infinity, End: Infinity };
    const move = moves[key];
    if (key === " ") this.toggle();
    else if (move) this.goToFrame(this.frame() + move);
    return key === " " || move !== undefined;
  }
}
