// Draws the runs on a canvas: shadows, sky, solids, the ghost, glass and marks, in that order.

const SHADOW_SIZE = 2048;
/** The side of the small picture that tells which thing is where. */
const PROBE_SIZE = 64;
/** The view is at least this many of the ground's squares wide, and less than ten times as many. */
const FEWEST_SQUARES = 2.5;
/** Scenery that is this share of the opening view wide is ground. */
const GROUND_SHARE = 0.7;
const OPACITY = { glass: 0.25, ghost: 0.45 };
const DOT_PIXELS = 8;

class Scene {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Run[]} runs The second is the ghost.
   */
  constructor(canvas, camera, runs) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl) throw new Error("This page needs WebGL 2, which this browser does not offer.");
    this.gl = gl;
    this.canvas = canvas;
    this.camera = camera;
    const usualWidth = 2 * USUAL_SHAPE * camera.slope(USUAL_SHAPE) * camera.page.distance;
    this.models = runs.map((run) => new Model(gl, run, GROUND_SHARE * usualWidth));
    this.programs = {
      depth: new Program(gl, BODY_VERTEX, DEPTH_FRAGMENT),
      thing: new Program(gl, BODY_VERTEX, THING_FRAGMENT),
      lit: new Program(gl, BODY_VERTEX, LIT_FRAGMENT),
      sky: new Program(gl, SKY_VERTEX, SKY_FRAGMENT),
      mark: new Program(gl, MARK_VERTEX, MARK_FRAGMENT),
    };
    this.probe = this.addTarget(PROBE_SIZE, [gl.RGBA8, gl.DEPTH_COMPONENT24]);
    // The texture made last stays bound, for the lit program to read.
    this.shadows = this.addTarget(SHADOW_SIZE, [gl.DEPTH_COMPONENT24]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.markArray = gl.createVertexArray();
    this.markBuffer = gl.createBuffer();
    gl.bindVertexArray(this.markArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.markBuffer);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
    gl.enableVertexAttribArray(0);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    gl.polygonOffset(1, 8);
  }

  /**
   * @param {number} size
   * @param {number[]} formats
   */
  addTarget(size, formats) {
    const gl = this.gl;
    const target = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    for (const format of formats) {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texStorage2D(gl.TEXTURE_2D, 1, format, size, size);
      const attachment = format === gl.RGBA8 ? gl.COLOR_ATTACHMENT0 : gl.DEPTH_ATTACHMENT;
      gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
    }
    return target;
  }

  shape() {
    return Math.max(this.canvas.clientWidth, 1) / Math.max(this.canvas.clientHeight, 1);
  }

  /** Of the view, at the camera's target. */
  width() {
    return 2 * this.shape() * this.camera.slope(this.shape()) * this.camera.distance;
  }

  /** The side of the ground's squares. */
  square() {
    return 10 ** Math.floor(Math.log10(this.width() / FEWEST_SQUARES));
  }

  /**
   * @param {WebGLFramebuffer | null} target
   * @param {number} width
   * @param {number} height
   */
  begin(target, width, height) {
    const gl = this.gl;
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.BLEND);
  }

  drawSky() {
    const gl = this.gl;
    const { right, up, back } = this.camera.axes();
    const slope = this.camera.slope(this.shape());
    this.programs.sky.use({
      zenith: this.camera.zenith,
      rays: [scaled(right, slope * this.shape()), scaled(up, slope), scaled(back, -1)].flat(),
    });
    gl.bindVertexArray(null);
    gl.disable(gl.DEPTH_TEST);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.enable(gl.DEPTH_TEST);
  }

  /**
   * Only its nearest surface is blended in. It is set back a little, so it vanishes where the runs agree.
   * @param {Model} ghost
   */
  drawGhost(ghost) {
    const gl = this.gl;
    const lit = this.programs.lit.use({ ghostly: 1, opacity: OPACITY.ghost });
    gl.enable(gl.POLYGON_OFFSET_FILL);
    for (const painting of [false, true]) {
      gl.colorMask(painting, painting, painting, painting);
      ghost.draw(lit, { glass: false, planes: false });
    }
    gl.disable(gl.POLYGON_OFFSET_FILL);
  }

  /** @param {Marks} marks */
  drawMarks({ ink, dots, lines }) {
    const gl = this.gl;
    const projection = this.camera.projection(this.shape());
    gl.bindVertexArray(this.markArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.markBuffer);
    for (const points of [lines, dots]) {
      const numbers = new Float32Array(3 * points.length);
      for (let i = 0; i < points.length; i++)
        for (let x = 0; x < 3; x++) numbers[3 * i + x] = points[i][x] - this.camera.target[x];
      this.programs.mark.use({
        projection,
        ink,
        dots: +(points === dots),
        dotSize: DOT_PIXELS * devicePixelRatio,
      });
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.DYNAMIC_DRAW);
      gl.drawArrays(points === dots ? gl.POINTS : gl.LINES, 0, points.length);
    }
  }

  /**
   * @param {Look & {ghost: boolean}} look
   * @param {Marks[]} marks
   */
  draw(look, marks) {
    const { gl, camera, canvas } = this;
    const [model, ghost] = this.models;
    fitCanvas(canvas);
    model.update(camera, look);
    const radius = Math.max(this.width(), camera.distance);
    const sunProjection = camera.sunProjection(radius);
    this.begin(this.shadows, SHADOW_SIZE, SHADOW_SIZE);
    model.draw(this.programs.depth.use({ projection: sunProjection }), { glass: false, planes: false });

    this.begin(null, canvas.width, canvas.height);
    this.drawSky();
    const square = this.square();
    const lit = this.programs.lit.use({
      projection: camera.projection(this.shape()),
      sunProjection,
      sun: camera.sun.back,
      zenith: camera.zenith,
      eye: scaled(camera.axes().back, camera.distance),
      square,
      squarePhase: camera.target.map((place) => (place / square) % 2),
      shadowTexel: (2 * radius) / SHADOW_SIZE,
      ghostly: 0,
      opacity: 1,
    });
    model.draw(lit, { glass: false, planes: true });
    gl.enable(gl.BLEND);
    if (ghost && look.ghost) {
      ghost.update(camera, { ...look, selected: -1 });
      this.drawGhost(ghost);
    }
    gl.depthMask(false);
    model.draw(lit.use({ ghostly: 0, opacity: OPACITY.glass }), { glass: true, planes: true });
    gl.depthMask(true);
    gl.disable(gl.DEPTH_TEST);
    for (const group of marks) this.drawMarks(group);
  }

  /**
   * The thing in each pixel of the probe, from the bottom row, or -1.
   * @param {[number, number, number, number]} viewport
   * @param {boolean} glass Whether to look at glass, or through it.
   */
  thingsIn(viewport, glass) {
    const gl = this.gl;
    this.begin(this.probe, PROBE_SIZE, PROBE_SIZE);
    gl.viewport(...viewport);
    const program = this.programs.thing.use({ projection: this.camera.projection(this.shape()) });
    this.models[0].draw(program, { glass, planes: true });
    const pixels = new Uint8Array(4 * PROBE_SIZE * PROBE_SIZE);
    gl.readPixels(0, 0, PROBE_SIZE, PROBE_SIZE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return new Int32Array(pixels.buffer).map((number) => number - 1);
  }

  /**
   * What is at a place of the canvas, or -1. Glass counts where only scenery is behind it.
   * @param {number} x
   * @param {number} y
   */
  pick(x, y) {
    const { clientWidth, clientHeight } = this.canvas;
    const [solid, glass] = [false, true].map(
      (seen) =>
        this.thingsIn([-Math.floor(x), Math.floor(y) + 1 - clientHeight, clientWidth, clientHeight], seen)[0],
    );
    return glass < 0 || this.moves(solid) ? solid : glass;
  }

  /** @param {number} thing */
  moves(thing) {
    return thing >= 0 && this.models[0].run.data.bodies[thing]?.kind !== "static";
  }

  /** Whether walls hide much of what moves, as those of a bin do. */
  wallsHideTheAction() {
    const [behindWalls, throughWalls] = [false, true].map((glassWalls) => {
      this.models[0].update(this.camera, { selected: -1, dimSleepers: false, glassWalls });
      return this.thingsIn([0, 0, PROBE_SIZE, PROBE_SIZE], false).filter((thing) => this.moves(thing)).length;
    });
    return behindWalls < 0.5 * throughWalls;
  }
}

/**
 * Gives a canvas as many pixels as it covers.
 * @param {HTMLCanvasElement} canvas
 */
function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}
