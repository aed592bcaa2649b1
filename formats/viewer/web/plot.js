// Plots of energy, of the solver's figures and of differences over time, with a cursor at the present.

/**
 * A curve is drawn lower than its values by its `offset`.
 * @typedef {{name: string, color: string, values: number[], offset?: number,
 *            bodies?: (string | undefined)[]}} Curve
 */

const BRIEF_DIGITS = 4;

/** @param {number} value */
function brief(value, digits = BRIEF_DIGITS) {
  const rounded = Number(value.toPrecision(digits));
  return rounded && (Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e7)
    ? rounded.toExponential()
    : `${rounded}`;
}

class Plot {
  /**
   * @param {string} title
   * @param {number[]} times
   * @param {Curve[]} curves
   * @param {Player} player
   * @param {string} note
   */
  constructor(title, times, curves, player, note = "") {
    this.times = times;
    this.curves = curves;
    this.player = player;
    const drawn = curves.flatMap(({ values, offset = 0 }) => values.map((value) => value - offset));
    this.low = drawn.reduce((a, b) => Math.min(a, b), 0);
    this.high = drawn.reduce((a, b) => Math.max(a, b), 0);
    const figure = addElement(element("figures"), "figure");
    // Its share of the width goes by what its caption holds: the title, the readings and their bodies.
    figure.style.setProperty("--items", `${1 + curves.length + curves.filter(({ bodies }) => bodies).length}`);
    const legend = addElement(figure, "figcaption");
    addElement(legend, "strong", title);
    this.readings = curves.map(({ color }) => {
      const reading = addElement(legend, "span");
      reading.style.color = color;
      return reading;
    });
    const area = addElement(figure, "div");
    this.canvas = addElement(area, "canvas");
    this.cursor = addElement(area, "i");
    addElement(area, "small", note);
    area.onpointerdown = area.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      area.setPointerCapture(event.pointerId);
      const { left, width } = area.getBoundingClientRect();
      player.goToTime(player.start + ((event.clientX - left) / width) * (player.end - player.start));
    };
    new ResizeObserver(() => this.paint()).observe(area);
  }

  /** @param {number} time */
  share(time) {
    return (time - this.player.start) / (this.player.end - this.player.start || 1);
  }

  paint() {
    fitCanvas(this.canvas);
    const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { low, high } = this;
    const margin = 4;
    const labelHeight = 13;
    /** @param {number} value */
    const yOf = (value) =>
      height - margin - ((value - low) / (high - low || 1)) * (height - margin - labelHeight);
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = "#8884";
    pen.fillRect(0, Math.round(yOf(0)), width, 1);
    pen.lineWidth = 1.5;
    pen.lineJoin = "round";
    for (const curve of this.curves) {
      pen.strokeStyle = curve.color;
      pen.beginPath();
      for (const [i, value] of curve.values.entries())
        pen.lineTo(this.share(this.times[i]) * width, yOf(value - (curve.offset ?? 0)));
      pen.stroke();
    }
    pen.fillStyle = "#7d8794";
    pen.font = "10px system-ui, sans-serif";
    pen.textAlign = "right";
    if (high > 0) pen.fillText(brief(high), width - margin, labelHeight - 3);
    if (low < 0) pen.fillText(brief(low), width - margin, height - margin);
  }

  /** @param {number} time */
  show(time) {
    this.cursor.style.left = `${100 * this.share(time)}%`;
    const index = lastUpTo(this.times, time + SAME_TIME);
    for (const [i, { name, values, offset = 0, bodies }] of this.curves.entries()) {
      // An offset takes digits of its own, or the reading would never change.
      const more = clamp(Math.ceil(Math.log10(Math.abs(offset) / (this.high - this.low || 1))), 0, 6);
      const where = bodies?.[index] ? ` (${bodies[index]})` : "";
      this.readings[i].textContent = `${name} ${brief(values[index] ?? 0, BRIEF_DIGITS + more)}${where}`;
    }
  }
}

/**
 * A dump has its totals only for all its bodies together.
 * @param {Run} run
 */
function scopeOf(run) {
  return run.data.showsAll ? "" : " of the whole scene";
}

/**
 * The readings are those of the dump. Potential energy is drawn from its lowest value, or a scene high
 * above the origin would give flat lines.
 * @param {Run} run
 * @param {Player} player
 */
function plotEnergy(run, player) {
  const { frames } = run.data;
  const lowest = frames.reduce((least, frame) => Math.min(least, frame[2]), Infinity);
  const kinetic = frames.map((frame) => frame[1]);
  const potential = frames.map((frame) => frame[2]);
  const elastic = frames.map((frame) => frame[5]);
  const total = kinetic.map((value, i) => value + potential[i] + elastic[i]);
  let sum = 0;
  const removed = frames.map((frame) => (sum += frame[6]?.[3] ?? 0));
  const curves = [
    { name: "kinetic", color: "#d9730d", values: kinetic },
    { name: "potential", color: "#2f7ed8", values: potential, offset: lowest },
    ...(elastic.some(Boolean) ? [{ name: "elastic", color: "#2a9d5c", values: elastic }] : []),
    { name: "total", color: "#6b7685", values: total, offset: lowest },
    ...(sum ? [{ name: "removed", color: "#d33333", values: removed }] : []),
  ];
  const shift = `${brief(Math.abs(lowest))} J ${lowest > 0 ? "lower" : "higher"}`;
  const note = lowest ? `potential and total are drawn ${shift}` : "";
  return new Plot(`Energy${scopeOf(run)}, J`, run.times, curves, player, note);
}

/**
 * None for an older dump, or where the rigid solver had nothing to do.
 * @param {Run} run
 * @param {Player} player
 */
function plotSolver(run, player) {
  const { frames, bodies } = run.data;
  /** @type {(column: number, scale: number) => number[]} */
  const values = (column, scale) => frames.map((frame) => scale * (frame[6]?.[column] ?? 0));
  /** @param {number} column */
  const names = (column) => frames.map((frame) => bodies[frame[6]?.[column] ?? -1]?.name);
  const substeps = { name: "most", color: "#8a5cd6", values: values(0, 1), bodies: names(4) };
  if (!substeps.values.some(Boolean)) return [];
  const errors = [
    { name: "residual", color: "#1a9ba1", values: values(1, 100) },
    { name: "overlap", color: "#d33333", values: values(2, 100), bodies: names(5) },
  ];
  return [
    new Plot(`Solver${scopeOf(run)}, %`, run.times, errors, player),
    new Plot(`Substeps${scopeOf(run)}`, run.times, [substeps], player),
  ];
}

/**
 * Steps that both runs show, and that have no entry among the errors, have no error.
 * @param {DifferenceData} difference
 * @param {Run[]} runs
 * @param {Player} player
 */
function plotErrors({ errors, span }, [run, ghost], player) {
  const differing = new Set(errors.map(([step]) => Math.floor(step / span)));
  const shared = new Set(ghost.data.frames.map(([step]) => step));
  const agreeing = run.data.frames.filter(
    ([step]) => shared.has(step) && !differing.has(Math.floor(step / span)),
  );
  const rows = [...errors, ...agreeing.map(([step]) => [step, 0, 0])].sort((a, b) => a[0] - b[0]);
  const times = rows.map(([step]) => step / run.data.rate);
  return ["Distance error, m", "Angle error, degrees"].map(
    (title, i) =>
      new Plot(
        title,
        times,
        [{ name: "largest", color: "#d1309a", values: rows.map((row) => row[i + 1]) }],
        player,
      ),
  );
}
