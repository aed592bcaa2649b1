// The page's elements, and the panel on the selected body or cloth. Names only ever go in as text.

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function input(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} text
 */
function addElement(parent, tag, text = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/**
 * @param {ArrayLike<number>} numbers
 * @param {number} quantum
 */
function listed(numbers, quantum) {
  const decimals = clamp(Math.ceil(-Math.log10(quantum) - 1e-6), 0, 12);
  return Array.from(numbers, (number) => Number(number.toFixed(decimals))).join(", ");
}

/**
 * @param {Run} run
 * @param {number} body
 */
function bodyFacts(run, body) {
  const { kind, mass, trigger } = run.data.bodies[body];
  const { place, speed, spin } = run.data.quanta;
  const flags = run.number(body, CHANNEL.flags);
  const state =
    flags & FLAG.disabled ? "disabled" : flags & FLAG.asleep ? "asleep" : kind === "dynamic" && "awake";
  /** @type {(channel: number, quantum: number) => string} */
  const vector = (channel, quantum) =>
    listed(
      [0, 1, 2].map((x) => run.number(body, channel + x) * quantum),
      quantum,
    );
  const facts = [
    [
      "body",
      [kind, trigger && "trigger", kind === "dynamic" && `${brief(mass)} kg`, state].filter(Boolean).join(", "),
    ],
    ["position", `${listed(run.placeOf(body), place)} m`],
    ["orientation", listed(run.poses.subarray(7 * body + 3, 7 * body + 7), 1e-4)],
  ];
  if (kind === "static") return facts;
  return [
    ...facts,
    ["velocity", `${vector(CHANNEL.speed, speed)} m/s`],
    ["spin", `${vector(CHANNEL.spin, spin)} °/s`],
  ];
}

/**
 * @param {Run} run
 * @param {number} thing
 */
function clothFacts(run, thing) {
  const index = thing - run.data.bodies.length;
  const size = `${run.data.shapes[run.deforming[index].shape].vertices} vertices`;
  const pins = run.data.cloths[index]?.pins;
  return [
    pins ? ["cloth", `${size}, ${new Set(pins).size} with pins`] : ["character", size],
    ["centre", `${listed(run.placeOf(thing), run.data.quanta.place)} m`],
  ];
}

/**
 * @param {Run[]} runs With the ghost only if that is at the same time.
 * @param {number} thing Of the first run, or -1 for none.
 */
function showSelection([run, ghost], thing) {
  element("selection").hidden = thing < 0;
  if (thing < 0) return;
  const { name } = run.things[thing];
  const facts = thing < run.data.bodies.length ? bodyFacts(run, thing) : clothFacts(run, thing);
  const twin = ghost ? ghost.find(name) : -1;
  if (twin >= 0) {
    const gap = Math.hypot(...plus(run.placeOf(thing), ghost.placeOf(twin), -1));
    facts.push(["from the ghost", `${listed([gap], run.data.quanta.place)} m`]);
  }
  element("name").textContent = name;
  const list = element("facts");
  list.replaceChildren();
  for (const [term, value] of facts) {
    addElement(list, "dt", term);
    addElement(list, "dd", value);
  }
}

/**
 * An element with no text is hidden.
 * @param {string} id
 * @param {string} text
 */
function showText(id, text) {
  element(id).textContent = text;
  element(id).hidden = !text;
}
