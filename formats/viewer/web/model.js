// A run on the GPU. All parts of one shape are instances in one draw.

/** Where an instance's numbers start; shaders.js reads them in fours. */
const INSTANCE = { place: 0, thing: 3, turn: 4, size: 8, color: 12, style: 15, count: 16 };
const FLOAT_BYTES = 4;
const INDEX_BYTES = 4;
const UV_LOCATION = 6;
/** Unit 0 has the shadows. */
const IMAGE_UNIT = 1;

/**
 * `thing` numbers its body, cloth or character. Only a body has parts.
 * @typedef {{thing: number, style: number, part: PartData | null, plane: boolean}} Instance
 * @typedef {{shape: Shape, count: number, array: WebGLVertexArrayObject | null, buffers: (WebGLBuffer | null)[],
 *            cloth: number}} Batch
 * @typedef {{selected: number, dimSleepers: boolean, glassWalls: boolean}} Look
 */

/**
 * Smooth normals from a cloth's present positions.
 * @param {Shape} shape
 */
function findNormals({ positions: p, normals, corners, twins }) {
  normals.fill(0);
  for (let t = 0; t < corners.length; t += 3) {
    const a = 3 * corners[t];
    const b = 3 * corners[t + 1];
    const c = 3 * corners[t + 2];
    for (let x = 0, y = 1, z = 2; x < 3; x++, y = z, z = x - 1) {
      const area =
        (p[b + y] - p[a + y]) * (p[c + z] - p[a + z]) - (p[b + z] - p[a + z]) * (p[c + y] - p[a + y]);
      for (let k = t; k < t + 3; k++) normals[3 * twins[corners[k]] + x] += area;
    }
  }
  for (let i = 0; i < twins.length; i++) {
    const at = 3 * twins[i];
    const scale = 1 / (Math.sqrt(normals[at] ** 2 + normals[at + 1] ** 2 + normals[at + 2] ** 2) || 1);
    for (let x = 0; x < 3; x++) normals[3 * i + x] = normals[at + x] * scale;
  }
}

class Model {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Run} run
   * @param {number} groundSize Scenery that is this far across both ways is ground.
   */
  constructor(gl, run, groundSize) {
    this.gl = gl;
    this.run = run;
    const { bodies } = run.data;
    /** @type {Instance[][]} */
    const byShape = run.shapes.map(() => []);
    for (const [thing, body] of bodies.entries())
      for (const part of body.parts) {
        const kind = run.shapes[part.shape].kind;
        const scenery = body.kind === "static";
        const ground = kind === "plane" || kind === "heightfield" || (scenery && part.breadth >= groundSize);
        const wall =
          scenery && !body.trigger && kind !== "plane" && kind !== "heightfield" && !(ground && kind === "box");
        const style =
          +scenery * STYLE.scenery + +ground * STYLE.ground + +wall * STYLE.wall + +body.trigger * STYLE.glass;
        byShape[part.shape].push({ thing, style, part, plane: kind === "plane" });
      }
    this.numbers = new Float32Array(INSTANCE.count * (byShape.flat().length + run.deforming.length));
    this.buffer = gl.createBuffer();
    this.hasGlass = false;
    /** @type {Instance[]} */
    this.instances = [];
    /** @type {Batch[]} */
    this.batches = [];
    for (const [i, instances] of byShape.entries())
      if (instances.length) this.addBatch(run.shapes[i], instances, -1);
    for (const [i, { shape }] of run.deforming.entries())
      this.addBatch(run.shapes[shape], [{ thing: bodies.length + i, style: 0, part: null, plane: false }], i);
    const textures = run.images.map((image) => image && this.addTexture(image));
    this.paints = run.data.materials.map((material) => {
      const sampler = textures[material.image] ? gl.createSampler() : null;
      if (sampler) {
        const [s, t] = material.wraps.map((wrap) => [gl.REPEAT, gl.CLAMP_TO_EDGE, gl.MIRRORED_REPEAT][wrap]);
        gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_S, s);
        gl.samplerParameteri(sampler, gl.TEXTURE_WRAP_T, t);
        gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
      }
      return { ...material, sampler, texture: textures[material.image] ?? null };
    });
  }

  /** @param {HTMLImageElement} image */
  addTexture(image) {
    const gl = this.gl;
    const texture = gl.createTexture();
    gl.activeTexture(gl.TEXTURE0 + IMAGE_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.SRGB8_ALPHA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.activeTexture(gl.TEXTURE0);
    return texture;
  }

  /**
   * @param {Program} program
   * @param {number} material Or -1, for the instances' own colours.
   */
  usePaint(program, material) {
    const gl = this.gl;
    const paint = this.paints[material];
    if (!paint) return program.use({ painted: 0, textured: 0 });
    gl.activeTexture(gl.TEXTURE0 + IMAGE_UNIT);
    gl.bindTexture(gl.TEXTURE_2D, paint.texture);
    gl.bindSampler(IMAGE_UNIT, paint.sampler);
    gl.activeTexture(gl.TEXTURE0);
    return program.use({ painted: 1, textured: +!!paint.texture, tint: paint.color, placing: paint.placing });
  }

  /**
   * @param {Shape} shape
   * @param {Instance[]} instances
   * @param {number} cloth Its index among the things that deform, or -1.
   */
  addBatch(shape, instances, cloth) {
    const gl = this.gl;
    const array = gl.createVertexArray();
    gl.bindVertexArray(array);
    const buffers = [shape.positions, shape.normals].map((numbers, location) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STATIC_DRAW);
      gl.vertexAttribPointer(location, 3, gl.FLOAT, false, 0, 0);
      gl.enableVertexAttribArray(location);
      return buffer;
    });
    if (shape.uvs.length) {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, shape.uvs, gl.STATIC_DRAW);
      gl.vertexAttribPointer(UV_LOCATION, 2, gl.FLOAT, false, 0, 0);
      gl.enableVertexAttribArray(UV_LOCATION);
    }
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, shape.corners, gl.STATIC_DRAW);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    for (let four = 0; four < INSTANCE.count / 4; four++) {
      const location = buffers.length + four;
      const offset = FLOAT_BYTES * (INSTANCE.count * this.instances.length + 4 * four);
      gl.vertexAttribPointer(location, 4, gl.FLOAT, false, FLOAT_BYTES * INSTANCE.count, offset);
      gl.vertexAttribDivisor(location, 1);
      gl.enableVertexAttribArray(location);
    }
    this.batches.push({ shape, count: instances.length, array, buffers, cloth });
    for (const instance of instances) {
      const { color } = instance.part ?? this.run.deforming[cloth];
      const light = [16, 8, 0].map((shift) => (((color >> shift) & 255) / 255) ** 2.2);
      const size = instance.part?.size ?? [1, 1, 1, 0];
      this.numbers.set(
        [0, 0, 0, instance.thing, 0, 0, 0, 1, ...size, ...light],
        INSTANCE.count * this.instances.length,
      );
      this.instances.push(instance);
    }
  }

  /**
   * It makes no arrays, as it runs for every part in every frame.
   * @param {number} at
   * @param {number} body
   * @param {number[]} local
   * @param {Vector} origin
   */
  placePart(at, body, local, origin) {
    const { numbers } = this;
    const { poses } = this.run;
    const q = 7 * body + 3;
    const w = poses[q + 3];
    const along = poses[q] * local[0] + poses[q + 1] * local[1] + poses[q + 2] * local[2];
    for (let x = 0, y = 1, z = 2; x < 3; x++, y = z, z = x - 1) {
      const across = poses[q + y] * local[z] - poses[q + z] * local[y];
      const arm = (2 * w * w - 1) * local[x] + 2 * (along * poses[q + x] + w * across);
      numbers[at + INSTANCE.place + x] = poses[7 * body + x] - origin[x] + arm;
      numbers[at + INSTANCE.turn + x] =
        w * local[3 + x] + local[6] * poses[q + x] + poses[q + y] * local[3 + z] - poses[q + z] * local[3 + y];
    }
    numbers[at + INSTANCE.turn + 3] =
      w * local[6] - poses[q] * local[3] - poses[q + 1] * local[4] - poses[q + 2] * local[5];
  }

  /**
   * A plane becomes a square under the camera's target, as wide as the camera sees.
   * @param {number} at
   * @param {Instance} instance
   * @param {Camera} camera
   */
  spreadPlane(at, { thing, part }, camera) {
    const normal = rotate(this.numbers, at + INSTANCE.turn, AXIS.y);
    const place = plus(this.run.pointOn(thing, vectorAt(part?.pose ?? [], 0)), camera.target, -1);
    const half = (camera.distance * DEPTH_RANGE.far) / 3;
    this.numbers.set(scaled(normal, dot(place, normal)), at + INSTANCE.place);
    this.numbers.set([half, 1, half], at + INSTANCE.size);
  }

  /**
   * @param {Batch} batch
   * @param {Vector} origin
   */
  placeCloth({ shape, buffers, cloth }, origin) {
    const gl = this.gl;
    const first = 3 * this.run.firstPoints[cloth];
    const own = shape.positions.length - 3 * shape.sources.length;
    for (let i = 0; i < own; i++) shape.positions[i] = this.run.points[first + i] - origin[i % 3];
    for (const [i, source] of shape.sources.entries())
      shape.positions.copyWithin(own + 3 * i, 3 * source, 3 * source + 3);
    findNormals(shape);
    for (const [i, numbers] of [shape.positions, shape.normals].entries()) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffers[i]);
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.DYNAMIC_DRAW);
    }
  }

  /**
   * Takes up the run's present state.
   * @param {Camera} camera
   * @param {Look} look
   */
  update(camera, look) {
    const gl = this.gl;
    this.hasGlass = false;
    for (let i = 0, at = 0; i < this.instances.length; i++, at += INSTANCE.count) {
      const instance = this.instances[i];
      const flags = instance.part ? this.run.number(instance.thing, CHANNEL.flags) : 0;
      let style = instance.style;
      if (flags & FLAG.disabled) style |= STYLE.hidden;
      if (flags & FLAG.asleep && look.dimSleepers) style |= STYLE.dimmed;
      if (style & STYLE.wall && look.glassWalls) style |= STYLE.glass;
      if (instance.thing === look.selected) style |= STYLE.selected;
      if (style & STYLE.glass) this.hasGlass = true;
      this.numbers[at + INSTANCE.style] = style;
      if (instance.part) this.placePart(at, instance.thing, instance.part.pose, camera.target);
      if (instance.plane) this.spreadPlane(at, instance, camera);
    }
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.numbers, gl.DYNAMIC_DRAW);
    for (const batch of this.batches) if (batch.cloth >= 0) this.placeCloth(batch, camera.target);
  }

  /**
   * @param {Program} program
   * @param {{glass: boolean, planes: boolean}} which
   */
  draw(program, { glass, planes }) {
    const gl = this.gl;
    if (glass && !this.hasGlass) return;
    program.use({ filtering: [STYLE.hidden | STYLE.glass, glass ? STYLE.glass : 0], image: IMAGE_UNIT });
    const paints = program.uniforms.has("painted");
    let inUse = NaN;
    const marking = program.uniforms.get("marking")?.location ?? null;
    for (const { shape, count, array } of this.batches) {
      if (shape.kind === "plane" && !planes) continue;
      if (["cloth", "skin", "mesh", "heightfield"].includes(shape.kind)) gl.disable(gl.CULL_FACE);
      else gl.enable(gl.CULL_FACE);
      gl.uniform1i(marking, /** @type {Record<string, number>} */ (MARKING)[shape.kind] ?? 0);
      gl.bindVertexArray(array);
      for (const [material, first, triangles] of shape.slots) {
        if (paints && material !== inUse) this.usePaint(program, (inUse = material));
        gl.drawElementsInstanced(gl.TRIANGLES, 3 * triangles, gl.UNSIGNED_INT, 3 * first * INDEX_BYTES, count);
      }
    }
  }
}
