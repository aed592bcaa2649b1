// Vectors, and a camera that orbits a target. Whatever is drawn is placed relative to that target, so that a
// scene far from the origin keeps its precision in the GPU's floats.

const RADIANS = Math.PI / 180;
/** @type {Record<"x" | "y" | "z", Vector>} */
const AXIS = { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] };
/** The nearest and furthest that is drawn, in distances of the camera from its target. */
const DEPTH_RANGE = { near: 0.02, far: 200 };
/** Width over height, of the view that the page's camera was placed for. */
const USUAL_SHAPE = 1.6;

/** @type {(numbers: ArrayLike<number>, at: number) => Vector} */
const vectorAt = (numbers, at) => [numbers[at], numbers[at + 1], numbers[at + 2]];
/** @type {(a: Vector, b: Vector, times?: number) => Vector} */
const plus = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Vector, by: number) => Vector} */
const scaled = (a, by) => plus([0, 0, 0], a, by);
/** @type {(a: Vector, b: Vector) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vector, b: Vector) => Vector} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Turns a vector by the quaternion at `at`.
 * @param {ArrayLike<number>} numbers
 * @param {number} at
 * @param {Vector} vector
 */
function rotate(numbers, at, vector) {
  const axis = vectorAt(numbers, at);
  const twice = scaled(cross(axis, vector), 2);
  return plus(plus(vector, twice, numbers[at + 3]), cross(axis, twice));
}

/**
 * The axes of an eye that looks from a direction, given in degrees.
 * @param {Vector} zenith The axis that points up.
 * @param {number} azimuth
 * @param {number} elevation
 */
function axesFrom(zenith, azimuth, elevation) {
  const [around, above] = [azimuth * RADIANS, elevation * RADIANS];
  const right = plus(scaled(AXIS.x, Math.cos(around)), cross(zenith, AXIS.x), Math.sin(around));
  const back = plus(scaled(cross(right, zenith), Math.cos(above)), zenith, Math.sin(above));
  return { right, up: cross(back, right), back };
}

class Camera {
  /** @param {PageData} page */
  constructor(page) {
    this.page = page;
    this.zenith = AXIS[page.up];
    this.target = page.target;
    this.distance = page.distance;
    this.azimuth = page.azimuth;
    this.elevation = page.elevation;
    /** It stands over the left shoulder of the opening view. */
    this.sun = axesFrom(this.zenith, page.azimuth - 59, 51);
  }

  reset() {
    Object.assign(this, new Camera(this.page));
  }

  axes() {
    return axesFrom(this.zenith, this.azimuth, this.elevation);
  }

  /**
   * Half the view's height at a distance of 1. A narrow window sees more above and below, not less beside.
   * @param {number} shape
   */
  slope(shape) {
    return Math.tan((this.page.fieldOfView / 2) * RADIANS) * Math.max(1, USUAL_SHAPE / shape);
  }

  /**
   * By rows, as is the matrix below.
   * @param {number} shape
   */
  projection(shape) {
    const { right, up, back } = this.axes();
    const { near, far } = DEPTH_RANGE;
    const slope = this.slope(shape);
    const depth = (far + near) / (far - near);
    const offset = this.distance * (depth - (2 * far * near) / (far - near));
    const rows = [scaled(right, 1 / (slope * shape)), 0, scaled(up, 1 / slope), 0];
    return [...rows, scaled(back, -depth), offset, scaled(back, -1), this.distance].flat();
  }

  /**
   * What the sun sees within a radius of the target.
   * @param {number} radius
   */
  sunProjection(radius) {
    const { right, up, back } = this.sun;
    return [
      scaled(right, 1 / radius),
      0,
      scaled(up, 1 / radius),
      0,
      scaled(back, -0.2 / radius),
      0,
      0,
      0,
      0,
      1,
    ].flat();
  }

  /**
   * Where a point is seen, from -1 to 1 across and upwards.
   * @param {Vector} point
   * @param {number} shape
   */
  project(point, shape) {
    const matrix = this.projection(shape);
    const offset = plus(point, this.target, -1);
    const [x, y, , depth] = [0, 4, 8, 12].map((row) => dot(vectorAt(matrix, row), offset) + matrix[row + 3]);
    return [x / depth, y / depth];
  }

  /** @param {number} factor */
  approach(factor) {
    this.distance = clamp(this.distance / factor, this.page.grain / 100, this.page.distance * 1e4);
  }

  /**
   * Moves by a drag, given in heights of the view.
   * @param {number} across
   * @param {number} down
   * @param {boolean} sliding
   * @param {number} shape
   */
  drag(across, down, sliding, shape) {
    if (sliding) {
      const { right, up } = this.axes();
      const height = 2 * this.slope(shape) * this.distance;
      this.target = plus(plus(this.target, right, -across * height), up, down * height);
    } else {
      this.azimuth -= 240 * across;
      this.elevation = clamp(this.elevation + 180 * down, -90, 90);
    }
  }

  /**
   * W, A, S and D take the eye around the target, or with Shift slide both; + and - zoom.
   * Returns whether the key was one of those.
   * @param {KeyboardEvent} event
   * @param {number} shape
   */
  press({ key, shiftKey }, shape) {
    const [STRIDE, ZOOM] = [0.04, 1.2];
    /** @type {Record<string, [number, number] | undefined>} */
    const drags = { w: [0, STRIDE], a: [STRIDE, 0], s: [0, -STRIDE], d: [-STRIDE, 0] };
    /** @type {Record<string, number | undefined>} */
    const zooms = { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM };
    const [drag, zoom] = [drags[key.toLowerCase()], zooms[key]];
    if (drag) this.drag(drag[0], drag[1], shiftKey, shape);
    if (zoom) this.approach(zoom);
    return Boolean(drag ?? zoom);
  }
}

/**
 * Drags orbit, or slide with Shift, another button or two fingers; the wheel and a pinch zoom.
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {{moved: () => void, clicked: (x: number, y: number) => void}} listener
 */
function steerCamera(surface, camera, listener) {
  const CLICK_PIXELS = 4;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  let travelled = 0;
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const between = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  surface.onpointerdown = (event) => {
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, event);
    surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((pointer) => pointer !== last);
    const height = surface.clientHeight * pointers.size;
    const sliding = event.shiftKey || event.buttons > 1 || other !== undefined;
    const shape = surface.clientWidth / surface.clientHeight;
    camera.drag(
      (event.clientX - last.clientX) / height,
      (event.clientY - last.clientY) / height,
      sliding,
      shape,
    );
    if (other) camera.approach((between(event, other) + 1) / (between(last, other) + 1));
    travelled += between(event, last);
    pointers.set(event.pointerId, event);
    listener.moved();
  };
  surface.onpointerup = (event) => {
    if (pointers.delete(event.pointerId) && travelled < CLICK_PIXELS && event.button === 0)
      listener.clicked(event.offsetX, event.offsetY);
  };
  surface.onpointercancel = (event) => pointers.delete(event.pointerId);
  surface.oncontextmenu = (event) => event.preventDefault();
  surface.onwheel = (event) => {
    event.preventDefault();
    camera.approach(Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 700));
    listener.moved();
  };
}
