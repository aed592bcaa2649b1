// Deforms a character's mesh by the bones of a frame; skins.c gives the layout of both.

const BONE_NUMBERS = 12;
const WEIGHT_QUANTUM = 2 ** -16;
const AXIS_QUANTUM = 2 ** -20;

class Skin {
  /**
   * @param {Packet} packet
   * @param {Float32Array} positions Before any bone moves them.
   * @param {number} quantum
   */
  constructor(packet, positions, quantum) {
    this.bound = positions.slice();
    this.morphed = positions.slice();
    this.quantum = quantum;
    this.starts = [0];
    /** @type {number[]} A bone and its weight, by turns. */
    this.weights = [];
    while (this.starts.length <= positions.length / 3) {
      for (let count = packet.next(); count > 0; count--) this.weights.push(packet.next(), packet.next());
      this.starts.push(this.weights.length);
    }
    this.boneCount = packet.next();
    /** Each has a vertex and its offset, by turns. */
    this.morphs = Array.from({ length: packet.next() }, () => new Float64Array(4 * packet.next()).map(() => packet.next()));
    /** The numbers that it has in a frame. */
    this.width = BONE_NUMBERS * this.boneCount + this.morphs.length;
  }

  /**
   * @param {Float64Array} row From its first number on.
   * @param {number} placeQuantum
   * @param {Float64Array} points
   */
  deform(row, placeQuantum, points) {
    const { morphed, starts, weights } = this;
    morphed.set(this.bound);
    for (const [k, morph] of this.morphs.entries()) {
      const share = row[BONE_NUMBERS * this.boneCount + k] * WEIGHT_QUANTUM * this.quantum;
      for (let i = 0; share !== 0 && i < morph.length; i += 4)
        for (let x = 0; x < 3; x++) morphed[3 * morph[i] + x] += share * morph[i + 1 + x];
    }
    for (let vertex = 0, at = 0; at < morphed.length; vertex++, at += 3)
      for (let x = 0; x < 3; x++) {
        let sum = 0;
        let whole = 0;
        for (let i = starts[vertex]; i < starts[vertex + 1]; i += 2) {
          const bone = BONE_NUMBERS * weights[i] + x;
          const arm = row[bone] * morphed[at] + row[bone + 3] * morphed[at + 1] + row[bone + 6] * morphed[at + 2];
          sum += weights[i + 1] * (arm * AXIS_QUANTUM + row[bone + 9] * placeQuantum);
          whole += weights[i + 1];
        }
        points[at + x] = sum / whole;
      }
  }
}
