// Unpacks a run from the page, a chunk of frames at a time, and gives the state of any frame.

/** Where a body's numbers start among its channels; frames.c gives the layout of a frame. */
const CHANNEL = { place: 0, turn: 3, speed: 7, spin: 10, flags: 13, count: 14 };
const FLAG = { asleep: 1, disabled: 2 };
const CONTACT_NUMBERS = 6;
const KEPT_CHUNKS = 6;
/** Seconds by which the times of two runs may differ in their rounding. */
const SAME_TIME = 1e-9;

/**
 * The index of the last of some rising values that is no more than `limit`, or 0.
 * @param {number[]} values
 * @param {number} limit
 */
function lastUpTo(values, limit) {
  let low = 0;
  for (let high = values.length; high - low > 1;) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle;
    else high = middle;
  }
  return low;
}

/** Reads the whole numbers of a packet in turn. */
class Packet {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  /** @param {string} base64 */
  static async open(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const inflater = new /** @type {Inflater} */ (/** @type {unknown} */ (window)).DecompressionStream(
      "deflate",
    );
    const source = /** @type {ReadableStream<Uint8Array>} */ (new Response(packed).body);
    return new Packet(new Uint8Array(await new Response(source.pipeThrough(inflater)).arrayBuffer()));
  }

  // Bit operators would cut the number to 32 bits.
  next() {
    let byte = this.bytes[this.at++];
    const negative = byte & 1;
    let size = (byte & 127) >> 1;
    for (let weight = 64; byte > 127; weight *= 128) {
      byte = this.bytes[this.at++];
      size += (byte & 127) * weight;
    }
    return negative ? -size - 1 : size;
  }

  /**
   * Rows of numbers, each stored as its change from the row before.
   * @param {number} rows
   * @param {number} width
   */
  changes(rows, width) {
    const numbers = new Float64Array(rows * width);
    for (let i = 0; i < numbers.length; i++) numbers[i] = this.next() + (i < width ? 0 : numbers[i - width]);
    return numbers;
  }
}

/**
 * A cloth's `twins` give the first vertex at the same place as each, so that a seam is shaded as one surface.
 * Its last vertices are copies of its `sources`.
 * @typedef {{kind: ShapeData["kind"], positions: Float32Array, normals: Float32Array, corners: Uint32Array,
 *            uvs: Float32Array, slots: ShapeData["slots"], twins: Uint32Array, sources: Uint32Array,
 *            skin: Skin | null}} Shape
 */

/**
 * @param {ShapeData} data
 * @returns {Promise<Shape>}
 */
async function unpackShape(data) {
  const packet = await Packet.open(data.packet);
  const count = data.vertices + data.copies;
  const positions = new Float32Array(packet.changes(count, 3).map((steps) => steps * data.quantum));
  const normals = new Float32Array(packet.changes(count, 3));
  const corners = new Uint32Array(packet.changes(data.triangles, 3));
  const uvs = new Float32Array(packet.changes(data.uvQuantum ? count : 0, 2).map((steps) => steps * data.uvQuantum));
  const deforms = data.kind === "cloth" || data.kind === "skin";
  const twins = new Uint32Array(deforms ? count : 0).map((_, i) => i - packet.next());
  const sources = new Uint32Array(data.copies).map(() => packet.next());
  const skin = data.kind === "skin" ? new Skin(packet, positions, data.quantum) : null;
  return { kind: data.kind, positions, normals, corners, uvs, slots: data.slots, twins, sources, skin };
}

/**
 * @param {string} uri
 * @returns {Promise<HTMLImageElement | null>}
 */
function loadImage(uri) {
  return new Promise((resolve) => {
    if (!uri) return resolve(null);
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => resolve(null);
    image.src = uri;
  });
}

/** @typedef {{row: Float64Array, contacts: Float64Array}} Frame In multiples of the run's quanta. */

class Run {
  /**
   * @param {RunData} data
   * @param {Shape[]} shapes
   * @param {(HTMLImageElement | null)[]} images
   * @param {Element[]} chunks
   */
  constructor(data, shapes, images, chunks) {
    this.data = data;
    this.shapes = shapes;
    this.images = images;
    this.chunks = chunks;
    /** @type {Map<number, Promise<Frame[]>>} From the one used longest ago. */
    this.unpacked = new Map();
    this.deforming = [...data.cloths, ...data.characters];
    /** Bodies, cloths and characters are numbered together. */
    this.things = [...data.bodies, ...this.deforming];
    this.times = data.frames.map(([step]) => step / data.rate);
    /** Where the points of each thing that deforms start among all of them, and then their count. */
    this.firstPoints = [0];
    for (const [i, { shape }] of this.deforming.entries())
      this.firstPoints.push(this.firstPoints[i] + data.shapes[shape].vertices);
    /** Those that a frame has: the cloths'. */
    this.pointCount = this.firstPoints[data.cloths.length];
    this.pointsAt = CHANNEL.count * data.bodies.length;
    this.jointsAt = this.pointsAt + 3 * this.pointCount;
    this.bonesAt = this.jointsAt + data.joints.length;
    this.skins = data.characters.map(({ shape }) => /** @type {Skin} */ (shapes[shape].skin));
    this.width = this.skins.reduce((sum, skin) => sum + skin.width, this.bonesAt);

    // The state of the frame last gone to. Bodies have a position and a quaternion each, and points a position.
    this.index = 0;
    /** @type {Frame} */
    this.frame = { row: new Float64Array(this.width), contacts: new Float64Array(0) };
    this.poses = new Float64Array(7 * data.bodies.length);
    this.points = new Float64Array(3 * this.firstPoints[this.deforming.length]);
  }

  /**
   * @param {Element} element
   * @param {number} number
   */
  static async load(element, number) {
    /** @type {RunData} */
    const data = JSON.parse(element.textContent ?? "");
    const shapes = await Promise.all(data.shapes.map(unpackShape));
    const images = await Promise.all(data.images.map(loadImage));
    return new Run(data, shapes, images, [...document.querySelectorAll(`.chunk-${number}`)]);
  }

  /** @param {number} chunk */
  async unpack(chunk) {
    const packet = await Packet.open(this.chunks[chunk].textContent ?? "");
    const width = this.width;
    /** @type {Frame[]} */
    const frames = [];
    let last = new Float64Array(width);
    let older = last;
    while (packet.at < packet.bytes.length) {
      const row = new Float64Array(width);
      for (let i = 0; i < width; i++) row[i] = packet.next() + (2 * last[i] - older[i]);
      older = frames.length ? last : row;
      last = row;
      frames.push({ row, contacts: packet.changes(packet.next(), CONTACT_NUMBERS) });
    }
    return frames;
  }

  /** @param {number} chunk */
  framesOf(chunk) {
    const frames = this.unpacked.get(chunk) ?? this.unpack(chunk);
    this.unpacked.delete(chunk);
    this.unpacked.set(chunk, frames);
    if (this.unpacked.size > KEPT_CHUNKS) this.unpacked.delete([...this.unpacked.keys()][0]);
    return frames;
  }

  /** @param {number} index */
  async frameAt(index) {
    const size = this.data.chunkFrames;
    return (await this.framesOf(Math.floor(index / size)))[index % size];
  }

  /** @param {number} time */
  indexAt(time) {
    return lastUpTo(this.times, time + SAME_TIME);
  }

  /** @param {number} time */
  hasFrameAt(time) {
    return Math.abs(this.times[this.indexAt(time)] - time) <= SAME_TIME;
  }

  /** @param {number} time */
  isOverAt(time) {
    return time > this.times[this.times.length - 1] + SAME_TIME;
  }

  /**
   * Goes to the last frame by that time. Frames are never blended: between two that lie far apart, a skirt that
   * spins would shrink into its dancer. The next chunk is unpacked meanwhile, for smooth playing.
   * @param {number} time
   */
  async goTo(time) {
    const index = this.indexAt(time);
    const frame = await this.frameAt(index);
    const coming = Math.floor(index / this.data.chunkFrames) + 1;
    if (coming < this.chunks.length) this.framesOf(coming);
    this.index = index;
    this.frame = frame;
    this.placeBodies();
    for (let axis = 0, at = this.pointsAt; axis < 3; axis++)
      for (let i = 0; i < this.pointCount; i++, at++)
        this.points[3 * i + axis] = frame.row[at] * this.data.quanta.place;
    for (let i = 0, at = this.bonesAt; i < this.skins.length; at += this.skins[i++].width) {
      const points = this.points.subarray(3 * this.firstPoints[this.data.cloths.length + i]);
      this.skins[i].deform(frame.row.subarray(at), this.data.quanta.place, points);
    }
  }

  placeBodies() {
    const { poses } = this;
    for (let body = 0; body < this.data.bodies.length; body++) {
      let length = 0;
      for (let c = CHANNEL.turn; c < 7; c++) length += this.number(body, c) ** 2;
      const scale = 1 / Math.sqrt(length || 1);
      for (let c = 0; c < 7; c++)
        poses[7 * body + c] = this.number(body, c) * (c < CHANNEL.turn ? this.data.quanta.place : scale);
    }
  }

  /**
   * @param {number} body
   * @param {number} channel
   */
  number(body, channel) {
    return this.frame.row[channel * this.data.bodies.length + body];
  }

  /** @param {string} name */
  find(name) {
    return this.things.findIndex((thing) => thing.name === name);
  }

  /**
   * A body's position, or the mean of a cloth's or a character's points.
   * @param {number} thing
   * @returns {Vector}
   */
  placeOf(thing) {
    const cloth = thing - this.data.bodies.length;
    if (cloth < 0) return vectorAt(this.poses, 7 * thing);
    const [first, end] = this.firstPoints.slice(cloth, cloth + 2);
    /** @type {Vector} */
    let sum = [0, 0, 0];
    for (let i = first; i < end; i++) sum = plus(sum, vectorAt(this.points, 3 * i), 1 / (end - first));
    return sum;
  }

  /**
   * A point of a body, or of the world for -1, in the world.
   * @param {number} body
   * @param {Vector} point
   */
  pointOn(body, point) {
    return body < 0 ? point : plus(this.placeOf(body), rotate(this.poses, 7 * body + 3, point));
  }
}
