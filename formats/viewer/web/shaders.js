// The GPU's programs. Their light is that of `topple render`.

/** Bits of an instance's style. */
const STYLE = { scenery: 1, ground: 2, glass: 4, wall: 8, selected: 16, dimmed: 32, hidden: 64 };
/** How a shape is marked, to show its edges or that it turns. */
const MARKING = { box: 1, sphere: 2, cylinder: 3, cloth: 4 };

const GLSL_HEAD = `#version 300 es
precision highp float;
precision highp int;
${Object.entries({ ...STYLE, ...MARKING })
  .map(([name, value]) => `const int ${name.toUpperCase()} = ${value};`)
  .join("\n")}
`;

// An instance is drawn when its style, of the bits in `filtering.x`, has just those in `filtering.y`.
const BODY_VERTEX = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 placeAndThing;
layout(location = 3) in vec4 turn;
layout(location = 4) in vec4 size;
layout(location = 5) in vec4 colorAndStyle;
layout(location = 6) in vec2 uv;
uniform mat4 projection;
uniform ivec2 filtering;
out vec3 point, outward, local;
out vec2 coordinates;
flat out vec3 ownColor;
flat out int style, thing;
vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
void main() {
  local = position;
  point = placeAndThing.xyz + turned(position * size.xyz + vec3(0, sign(position.y) * size.w, 0));
  outward = turned(normal);
  coordinates = uv;
  ownColor = colorAndStyle.rgb;
  style = int(colorAndStyle.a);
  thing = int(placeAndThing.w);
  gl_Position = (style & filtering.x) == filtering.y ? projection * vec4(point, 1) : vec4(2, 2, 2, 1);
}`;

const DEPTH_FRAGMENT = "void main() {}";

const THING_FRAGMENT = `
flat in int style, thing;
out vec4 result;
void main() { result = vec4((ivec4(thing + 1) >> ivec4(0, 8, 16, 24)) & 255) / 255.0; }`;

const BACKDROP = `
uniform vec3 zenith;
vec3 backdrop(vec3 way) { return mix(vec3(0.84, 0.87, 0.91), vec3(0.52, 0.64, 0.82), max(dot(way, zenith), 0.0)); }
vec3 encoded(vec3 light) { return pow(min(light, 1.0), vec3(1.0 / 2.2)); }`;

const SKY_VERTEX = `
uniform mat3 rays;
out vec3 direction;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  direction = rays * vec3(corner, 1);
  gl_Position = vec4(corner, 0, 1);
}`;

const SKY_FRAGMENT = `${BACKDROP}
in vec3 direction;
out vec4 result;
void main() { result = vec4(encoded(backdrop(normalize(direction))), 1); }`;

const LIT_FRAGMENT = `${BACKDROP}
in vec3 point, outward, local;
in vec2 coordinates;
flat in vec3 ownColor;
flat in int style, thing;
uniform highp sampler2DShadow shadows;
uniform mat4 sunProjection;
uniform vec3 sun, eye, squarePhase;
uniform float square, shadowTexel, opacity;
uniform int marking;
uniform bool ghostly, painted, textured;
uniform vec3 tint;
uniform mat3 placing;
uniform sampler2D image;
out vec4 result;
vec3 color;

float sunShare(vec3 normal) {
  vec3 spot = (sunProjection * vec4(point + (2.0 * normal + sun) * shadowTexel, 1)).xyz;
  float step = 0.9 / float(textureSize(shadows, 0).x), lit = 0.0;
  for (int i = 0; i < 4; i++)
    lit += texture(shadows, 0.5 + 0.5 * spot + vec3(vec2(i & 1, i >> 1) - 0.5, 0) * 1.4 * step) / 4.0;
  return mix(lit, 1.0, smoothstep(0.9, 1.0, max(abs(spot.x), max(abs(spot.y), abs(spot.z)))));
}

// The mean, over a pixel, of waves that are 1 and -1 by turns.
vec3 waves(vec3 place) {
  vec3 width = fwidth(place) + 1e-4;
  return 2.0 * (abs(fract((place - width / 2.0) / 2.0) - 0.5) - abs(fract((place + width / 2.0) / 2.0) - 0.5)) / width;
}

float brightness(vec3 normal) {
  vec3 wave = waves(point / square + squarePhase), pixel = fwidth(local) + 1e-7;
  if ((style & GROUND) != 0) {
    vec3 lean = abs(zenith.z > 0.0 ? normal.xzy : normal);
    if (zenith.z > 0.0) wave = wave.xzy * vec3(1, 1, -1);
    float squares = lean.y >= 0.5 ? wave.x * wave.z : wave.y * (lean.x > lean.z ? wave.z : wave.x);
    return 1.75 / (1.0 + 1.5 * max(color.r, max(color.g, color.b))) * (1.0 + 0.07 * squares);
  }
  vec3 side = clamp(local / pixel, -1.0, 1.0), inside = clamp((1.0 - abs(local)) / min(1.4 * pixel, 0.3), 0.0, 1.0);
  float mark = 0.0;
  if (marking == BOX) mark = clamp(2.0 - inside.x - inside.y - inside.z, 0.0, 1.0);
  if (marking == SPHERE && (style & SCENERY) == 0) mark = 0.5 + 0.5 * side.x * side.y * side.z;
  if (marking == CYLINDER && (style & SCENERY) == 0) mark = 0.5 + 0.5 * side.x * side.z;
  if (marking == CLOTH && !gl_FrontFacing) mark = 0.8;
  return (1.0 - 0.34 * mark) / max(1.0, max(color.r, max(color.g, color.b)) / 0.76);
}

void main() {
  color = painted ? tint : ownColor;
  if (textured) color *= texture(image, (placing * vec3(coordinates, 1)).xy).rgb;
  vec3 normal = normalize(gl_FrontFacing ? outward : -outward), sight = normalize(point - eye);
  float rim = 1.0 - abs(dot(normal, sight)), facing = max(dot(normal, sun), 0.0), lit = sunShare(normal);
  vec3 paint = (style & DIMMED) != 0 ? vec3(0.12, 0.14, 0.2) + 0.1 * color : color + 0.008;
  if (ghostly) paint = vec3(0.85, 0.08, 0.62);
  vec3 sunlight = vec3(0.8, 0.75, 0.66) * lit;
  vec3 light = mix(vec3(0.33, 0.31, 0.29), vec3(0.5, 0.55, 0.64), 0.5 + 0.5 * dot(normal, zenith)) + sunlight * facing;
  light *= paint * brightness(normal);
  float gloss = (style & SCENERY) != 0 ? 0.0 : marking == CLOTH ? 0.04 : 0.22;
  light += sunlight * gloss * pow(max(dot(normalize(sun - sight), normal), 0.0), 64.0);
  if ((style & SELECTED) != 0) light = mix(light, vec3(1.0, 0.9, 0.35), (style & GROUND) != 0 ? 0.1 : 0.3 + 0.5 * rim * rim);
  float depth = max(distance(point, eye) / length(eye) - 1.3, 0.0) / 2.2;
  if ((style & GROUND) != 0) light = mix(backdrop(sight), light, 1.0 / (1.0 + depth * depth));
  result = vec4(encoded(light), opacity);
}`;

const MARK_VERTEX = `
layout(location = 0) in vec3 position;
uniform mat4 projection;
uniform float dotSize;
void main() {
  gl_Position = projection * vec4(position, 1);
  gl_PointSize = dotSize;
}`;

const MARK_FRAGMENT = `
uniform vec3 ink;
uniform bool dots;
out vec4 result;
void main() {
  float radius = dots ? 2.0 * distance(gl_PointCoord, vec2(0.5)) : 0.0;
  if (radius > 1.0) discard;
  result = vec4(radius > 0.68 ? vec3(1) : ink, 1);
}`;

class Program {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.gl = gl;
    this.program = /** @type {WebGLProgram} */ (gl.createProgram());
    let log = "";
    for (const source of [vertex, fragment]) {
      const shader = /** @type {WebGLShader} */ (
        gl.createShader(source === vertex ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)
      );
      gl.shaderSource(shader, GLSL_HEAD + source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
      log += gl.getShaderInfoLog(shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS))
      throw new Error(log + gl.getProgramInfoLog(this.program));
    /** @type {Map<string, {type: number, location: WebGLUniformLocation | null}>} */
    this.uniforms = new Map();
    for (let i = gl.getProgramParameter(this.program, gl.ACTIVE_UNIFORMS); i-- > 0;) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(this.program, i));
      this.uniforms.set(name, { type, location: gl.getUniformLocation(this.program, name) });
    }
  }

  /**
   * Makes it the present program, and sets those of the values that it uses.
   * @param {Record<string, number | number[]>} values
   */
  use(values) {
    const gl = this.gl;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(values)) {
      const { type, location } = this.uniforms.get(name) ?? { type: 0, location: null };
      const numbers = [value].flat();
      if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(location, true, numbers);
      else if (type === gl.FLOAT_MAT3) gl.uniformMatrix3fv(location, false, numbers);
      else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, numbers);
      else if (type === gl.INT_VEC2) gl.uniform2iv(location, numbers);
      else if (type === gl.FLOAT) gl.uniform1fv(location, numbers);
      else if (location) gl.uniform1iv(location, numbers);
    }
    return this;
  }
}
