// The contacts, joints and pins of a run's present frame, as dots and lines.

/** @typedef {{ink: Vector, dots: Vector[], lines: Vector[]}} Marks A line is two points in a row. */

/**
 * @param {Run} run
 * @param {number} length Of the line that shows a normal.
 * @returns {Marks}
 */
function contactMarks(run, length) {
  const { contacts } = run.frame;
  /** @type {Marks} */
  const marks = { ink: [0.85, 0.1, 0.1], dots: [], lines: [] };
  for (let at = 0; at < contacts.length; at += CONTACT_NUMBERS) {
    const place = scaled(vectorAt(contacts, at), run.data.quanta.place);
    marks.dots.push(place);
    marks.lines.push(place, plus(place, vectorAt(contacts, at + 3), length * run.data.quanta.normal));
  }
  return marks;
}

/**
 * Each whole joint's two anchors, joined to each other and to their moving bodies.
 * @param {Run} run
 * @returns {Marks}
 */
function jointMarks(run) {
  /** @type {Marks} */
  const marks = { ink: [0.05, 0.2, 0.55], dots: [], lines: [] };
  for (const [i, { ends }] of run.data.joints.entries()) {
    if (run.frame.row[run.jointsAt + i]) continue;
    const anchors = ends.map(({ body, anchor }) => run.pointOn(body, anchor));
    marks.dots.push(...anchors);
    marks.lines.push(...anchors);
    for (const [end, { body }] of ends.entries())
      if (body >= 0 && run.data.bodies[body].kind !== "static")
        marks.lines.push(anchors[end], run.placeOf(body));
  }
  return marks;
}

/**
 * @param {Run} run
 * @returns {Marks}
 */
function pinMarks(run) {
  const dots = run.data.cloths.flatMap(({ pins }, cloth) =>
    pins.map((vertex) => vectorAt(run.points, 3 * (run.firstPoints[cloth] + vertex))),
  );
  return { ink: [0.9, 0.45, 0], dots, lines: [] };
}
