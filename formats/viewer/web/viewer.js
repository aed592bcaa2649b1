// Puts the page together, and draws it again whenever something has changed. This file comes last.

class Viewer {
  /**
   * @param {PageData} page
   * @param {Run[]} runs The second is the ghost.
   */
  constructor(page, runs) {
    this.page = page;
    this.runs = runs;
    this.canvas = /** @type {HTMLCanvasElement} */ (element("view"));
    this.camera = new Camera(page);
    this.scene = new Scene(this.canvas, this.camera, runs);
    // Where the ghost's run is the longer, it plays on to its end.
    const [{ times }, ghost] = runs;
    const later = ghost?.times.filter((time) => time > times[times.length - 1]) ?? [];
    this.player = new Player([...times, ...later], () => this.refresh());
    this.plots = [
      ...(page.difference ? plotErrors(page.difference, runs, this.player) : []),
      plotEnergy(runs[0], this.player),
      ...plotSolver(runs[0], this.player),
    ];
    this.hasGround = this.scene.models[0].instances.some(({ style }) => style & STYLE.ground);
    this.selected = -1;
    /** Whether the picture is out of date, and whether one is on its way. */
    this.stale = false;
    this.drawing = true;
  }

  async open() {
    const [run] = this.runs;
    const { difference } = this.page;
    await run.goTo(this.player.end);
    input("glass").checked = this.scene.wallsHideTheAction();
    this.offerLayers();
    this.listen();
    element("title").textContent = document.title;
    if (difference) this.describeDifference(difference);
    const wished = /^#step=(\d+)$/.exec(location.hash);
    const step = wished ? Number(wished[1]) : (difference?.step ?? -1);
    if (this.page.follows && this.selected < 0)
      this.selected = run.things.findIndex((_, thing) => this.scene.moves(thing));
    input("follow").checked = this.page.follows;
    await run.goTo(step / run.data.rate);
    if (this.selected >= 0 && !this.isInView(run.placeOf(this.selected))) this.centre();
    this.drawing = false;
    if (step >= 0) this.player.goToTime(step / run.data.rate);
    else if (matchMedia("(prefers-reduced-motion)").matches) this.refresh();
    else this.player.toggle();
  }

  /** @param {Vector} place */
  isInView(place) {
    return this.camera.project(place, this.scene.shape()).every((across) => Math.abs(across) < 1);
  }

  offerLayers() {
    const { bodies, cloths, joints, hasContacts } = this.runs[0].data;
    const offered = {
      sleepers: bodies.some(({ kind }) => kind === "dynamic"),
      joints: joints.length > 0,
      pins: cloths.some(({ pins }) => pins.length > 0),
      glass: this.scene.models[0].instances.some(({ style }) => style & STYLE.wall),
      ghost: this.runs.length > 1,
    };
    for (const [id, wanted] of Object.entries(offered))
      /** @type {HTMLElement} */ (input(id).parentElement).hidden = !wanted;
    input("contacts").disabled = !hasContacts;
    if (!hasContacts)
      /** @type {HTMLElement} */ (input("contacts").parentElement).title =
        "Run with --set record.contacts=true";
  }

  /** @param {DifferenceData} difference */
  describeDifference({ same, report, name }) {
    const [run, ghost] = this.runs;
    element("difference").hidden = false;
    element("verdict").textContent = `${same ? "agrees with" : "differs from"} ${ghost.data.label} (the ghost)`;
    element("report").textContent = report;
    this.selected = run.find(name);
  }

  listen() {
    const refresh = () => this.refresh();
    steerCamera(this.canvas, this.camera, {
      moved: refresh,
      clicked: (x, y) => this.select(this.scene.pick(x, y)),
    });
    this.canvas.ondblclick = element("centre").onclick = () => this.centre();
    element("reset").onclick = () => this.resetView();
    element("layers").onchange = input("follow").onchange = refresh;
    input("find").oninput = () => {
      const [run] = this.runs;
      const text = input("find").value;
      const exact = run.find(text);
      this.select(exact >= 0 || !text ? exact : run.things.findIndex(({ name }) => name.includes(text)));
    };
    document.onkeydown = (event) => this.press(event);
    this.canvas.addEventListener("webglcontextlost", () =>
      showNotice("The browser has taken the GPU away. Load the page again."),
    );
    new ResizeObserver(refresh).observe(this.canvas);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target } = event;
    if (target === input("find") && key === "Enter") this.centre();
    const pressable = target instanceof Element && target.matches("button, summary, [type=checkbox]");
    if (event.ctrlKey || event.metaKey || event.altKey || (pressable && key === " ")) return;
    if (target === input("find") || target === input("speed")) return;
    if (key === "f") this.centre();
    else if (key === "r") this.resetView();
    else if (key === "Escape") this.select(-1);
    else if (this.player.press(event)) event.preventDefault();
  }

  /** @param {number} thing */
  select(thing) {
    this.selected = thing;
    this.refresh();
  }

  centre() {
    if (this.selected >= 0) this.camera.target = this.runs[0].placeOf(this.selected);
    this.refresh();
  }

  resetView() {
    input("follow").checked = false;
    this.camera.reset();
    this.refresh();
  }

  refresh() {
    this.stale = true;
    if (this.drawing) return;
    this.drawing = true;
    requestAnimationFrame(() => this.draw().catch(fail));
  }

  async draw() {
    this.stale = false;
    this.player.tick();
    const { time, playing } = this.player;
    await Promise.all(this.runs.map((run) => run.goTo(time)));
    this.paint(time);
    this.drawing = false;
    if (playing || this.stale) this.refresh();
  }

  /** @param {number} time */
  paint(time) {
    const [run] = this.runs;
    /** @param {string} id */
    const on = (id) => input(id).checked;
    if (on("follow") && this.selected >= 0) this.camera.target = run.placeOf(this.selected);
    const marks = [
      on("contacts") ? [contactMarks(run, this.page.grain / 2)] : [],
      on("joints") ? [jointMarks(run)] : [],
      on("pins") ? [pinMarks(run)] : [],
    ];
    const look = {
      selected: this.selected,
      dimSleepers: on("sleepers"),
      glassWalls: on("glass"),
      ghost: on("ghost"),
    };
    this.scene.draw(look, marks.flat());
    const [step, , , awake, contacts] = run.data.frames[run.index];
    element("clock").textContent = `step ${step} · ${time.toFixed(3)} s`;
    const squares = this.hasGround ? ` · squares of ${brief(this.scene.square())} m` : "";
    element("counts").textContent = `${awake} awake · ${contacts} contacts${squares}`;
    for (const plot of this.plots) plot.show(time);
    showSelection(this.runs, this.selected);
  }
}

/** @param {unknown} problem */
function fail(problem) {
  showNotice(problem instanceof Error ? problem.message : `${problem}`);
  console.error(problem);
}

async function openViewer() {
  const runs = await Promise.all([...document.querySelectorAll(".run")].map(Run.load));
  const viewer = new Viewer(JSON.parse(element("page").textContent ?? ""), runs);
  await viewer.open();
  showNotice("");
  return viewer;
}

const OPENED = openViewer().catch(fail);
