// What formats/viewer/*.c write into a page. Lengths are in metres and angles in degrees.

type Vector = [number, number, number];

interface PageData {
  up: "y" | "z";
  target: Vector;
  distance: number;
  azimuth: number;
  elevation: number;
  fieldOfView: number;
  /** The radius of a usual body. */
  grain: number;
  /** The action travels so far that the camera must go with it. */
  follows: boolean;
  /** Of expectations: the messages, and the step and the target of the first, or -1 and "". */
  failure: { report: string; step: number; name: string } | null;
  difference: DifferenceData | null;
}

interface DifferenceData {
  same: boolean;
  /** The first step that differs, or -1; and what visibly differs there, or "". */
  step: number;
  name: string;
  report: string;
  /** The largest errors in each span of steps that has any. */
  errors: [step: number, distance: number, angle: number][];
  span: number;
}

interface RunData {
  label: string;
  rate: number;
  chunkFrames: number;
  hasContacts: boolean;
  /** No body or cloth is left out. */
  showsAll: boolean;
  quanta: { place: number; turn: number; speed: number; spin: number; normal: number };
  bodies: BodyData[];
  cloths: { name: string; shape: number; color: number; pins: number[] }[];
  characters: { name: string; shape: number; color: number }[];
  materials: MaterialData[];
  /** Data URIs; "" for one that is damaged. */
  images: string[];
  /** An anchor is in the frame of its body, or of the world for the body -1. */
  joints: { name: string; ends: { body: number; anchor: Vector }[] }[];
  shapes: ShapeData[];
  frames: FrameData[];
}

/** An older dump has nothing of the solver. */
type FrameData = [
  step: number,
  kinetic: number,
  potential: number,
  awake: number,
  contacts: number,
  elastic: number,
  solver?: SolverData,
];

/** The worst since the page's frame before. A body is one of the page's, or -1. */
type SolverData = [
  substeps: number,
  residual: number,
  overlap: number,
  energyRemoved: number,
  substepsBody: number,
  overlapBody: number,
];

interface BodyData {
  name: string;
  kind: "static" | "kinematic" | "dynamic";
  trigger: boolean;
  mass: number;
  parts: PartData[];
}

interface PartData {
  shape: number;
  color: number;
  /** The lesser of its lengths along the two level axes. */
  breadth: number;
  /** A position and a quaternion, in the body's frame. */
  pose: number[];
  /** The shape's scale along each axis, and how far its upper and lower halves then move apart. */
  size: number[];
}

interface MaterialData {
  /** Linear. */
  color: Vector;
  /** Or -1. */
  image: number;
  /** Along u and v: to repeat, clamp or mirror. */
  wraps: number[];
  /** A matrix, column after column, from a UV to a spot of the image. */
  placing: number[];
}

interface ShapeData {
  kind: "sphere" | "capsule" | "box" | "cylinder" | "convex" | "plane" | "mesh" | "heightfield" | "cloth" | "skin";
  vertices: number;
  /** More vertices, for the seams of a cloth's UVs. */
  copies: number;
  /** Runs of triangles. With the material -1 they have the colour of what they belong to. */
  slots: [material: number, first: number, count: number][];
  /** 0 if it has no UVs. */
  uvQuantum: number;
  triangles: number;
  quantum: number;
  packet: string;
}

// Browsers have this, but TypeScript before 5.1 does not know it.
interface Inflater {
  DecompressionStream: new (format: "deflate") => ReadableWritablePair<Uint8Array, Uint8Array>;
}
