// Puts the page together, and draws it again whenever something has changed. This file comes last.

/** Where the cards stand beside the scene and start closed, as in page.css. */
const SMALL_SCREEN = "(max-width: 640px), (max-height: 480px)";

/** @typedef {{thing: number, place: Vector}} Followed What the camera goes with, and where that last was. */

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
    this.player = new Player(this.frameTimes(false), () => this.refresh());
    this.plots = [
      ...(page.difference ? plotErrors(page.difference, runs, this.player) : []),
      plotEnergy(runs[0], this.player),
      ...plotSolver(runs[0], this.player),
    ];
    this.hasGround = this.scene.models[0].instances.some(({ style }) => style & STYLE.ground);
    this.selected = -1;
    /** @type {Followed | null} */
    this.followed = null;
    /** @type {Followed | null} In the opening view. */
    this.traveller = null;
    this.paintedTime = NaN;
    /** Whether the picture is out of date, and whether one is on its way. */
    this.stale = false;
    this.drawing = true;
  }

  /**
   * Two runs are only seen together at times at which both have a frame. Where one is the longer, it plays on.
   * @param {boolean} together
   */
  frameTimes(together) {
    const [run, ghost] = this.runs;
    if (!ghost) return run.times;
    const own = run.times.filter((time) => !together || ghost.hasFrameAt(time) || ghost.isOverAt(time));
    return [...own, ...ghost.times.filter((time) => run.isOverAt(time))];
  }

  async open() {
    const [run] = this.runs;
    const { difference, failure } = this.page;
    element("title").textContent = document.title;
    if (difference) this.describeDifference(difference);
    if (failure) this.describeFailure(failure);
    if (matchMedia(SMALL_SCREEN).matches)
      for (const part of document.querySelectorAll("details")) part.open = false;
    this.player.setTimes(this.frameTimes(true));
    await run.goTo(this.player.end);
    input("glass").checked = this.scene.wallsHideTheAction();
    if (this.page.follows) await this.findTraveller();
    this.offerLayers();
    this.listen();
    const wished = /^#step=(\d+)$/.exec(location.hash);
    const notable = failure && failure.step >= 0 ? failure.step : (difference?.step ?? -1);
    const step = wished ? Number(wished[1]) : notable;
    if (step >= 0) this.player.goToTime(step / run.data.rate);
    // A failure between two frames shows in the later one.
    if (!wished && step === failure?.step && !run.hasFrameAt(step / run.data.rate))
      this.player.goToFrame(this.player.frame() + 1);
    await run.goTo(this.player.time);
    this.resetView();
    this.drawing = false;
    if (step >= 0 || matchMedia("(prefers-reduced-motion)").matches) this.refresh();
    else this.player.toggle();
  }

  /** Of the things that move, one that goes as far as most do. The run is at its end. */
  async findTraveller() {
    const [run] = this.runs;
    const movers = [...run.things.keys()].filter((thing) => this.scene.moves(thing));
    const ends = movers.map((thing) => run.placeOf(thing));
    await run.goTo(this.player.start);
    const ways = movers.map((thing, i) => ({
      thing,
      way: Math.hypot(...plus(ends[i], run.placeOf(thing), -1)),
    }));
    const usual = ways.sort((a, b) => a.way - b.way)[ways.length >> 1];
    if (usual) this.traveller = { thing: usual.thing, place: run.placeOf(usual.thing) };
    if (usual && this.selected < 0) this.selected = usual.thing;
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

  /** @param {NonNullable<PageData["failure"]>} failure */
  describeFailure({ report, name }) {
    showText("failure", report.trimEnd());
    const target = this.runs[0].find(name);
    if (target >= 0) this.selected = target;
  }

  listen() {
    const refresh = () => this.refresh();
    steerCamera(this.canvas, this.camera, {
      moved: refresh,
      clicked: (x, y) => this.select(this.scene.pick(x, y)),
    });
    this.canvas.ondblclick = element("centre").onclick = () => this.centre();
    element("reset").onclick = () => this.resetView();
    element("close").onclick = () => this.select(-1);
    element("layers").onchange = refresh;
    input("ghost").onchange = () => this.player.setTimes(this.frameTimes(input("ghost").checked));
    input("follow").onchange = () => this.follow(input("follow").checked ? this.selected : -1);
    offerFinder(
      this.runs[0].things.map(({ name }) => name),
      (thing, sure) => (sure ? this.centre(thing) : this.select(thing)),
    );
    document.onkeydown = (event) => this.press(event);
    this.canvas.addEventListener("webglcontextlost", () =>
      showText("notice", "The browser has taken the GPU away. Load the page again."),
    );
    new ResizeObserver(refresh).observe(this.canvas);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { key, target } = event;
    const pressable = target instanceof Element && target.matches("button, summary, [type=checkbox]");
    if (event.ctrlKey || event.metaKey || event.altKey || (pressable && key === " ")) return;
    if (target === input("find") || target === input("speed")) return;
    if (key === "f") this.centre();
    else if (key === "r") this.resetView();
    else if (key === "Escape") this.select(-1);
    else if (key === "/") {
      /** @type {HTMLDetailsElement} */ (element("layers")).open = true;
      input("find").focus();
    } else if (this.camera.press(event, this.scene.shape())) this.refresh();
    else if (!this.player.press(event)) return;
    event.preventDefault();
  }

  /** @param {number} thing */
  select(thing) {
    this.selected = thing;
    this.refresh();
  }

  centre(thing = this.selected) {
    if (thing >= 0) this.camera.target = this.runs[0].placeOf(thing);
    if (thing >= 0 && this.followed) this.followed = { thing, place: this.camera.target };
    this.select(thing);
  }

  /** @param {number} thing Or -1 for none. */
  follow(thing) {
    this.followed = thing < 0 ? null : { thing, place: this.camera.target };
    this.refresh();
  }

  keepUp() {
    if (!this.followed) return;
    const { thing, place } = this.followed;
    this.followed = { thing, place: this.runs[0].placeOf(thing) };
    this.camera.target = plus(this.camera.target, plus(this.followed.place, place, -1));
  }

  /** The opening view goes with an action that travels, and it never leaves out what is selected. */
  resetView() {
    this.camera.reset();
    this.followed = this.traveller;
    this.keepUp();
    if (this.scene.moves(this.selected) && !this.isInView(this.runs[0].placeOf(this.selected))) {
      this.follow(this.selected);
      this.keepUp();
    }
    this.refresh();
  }

  refresh() {
    this.stale = true;
    this.drawSoon();
  }

  drawSoon() {
    if (this.drawing) return;
    this.drawing = true;
    requestAnimationFrame(() => this.draw().catch(fail));
  }

  async draw() {
    this.player.tick();
    const time = this.player.shownTime();
    if (this.stale || time !== this.paintedTime) {
      this.stale = false;
      await Promise.all(this.runs.map((run) => run.goTo(time)));
      this.paint(time);
    }
    this.drawing = false;
    if (this.player.playing || this.stale) this.drawSoon();
  }

  /**
   * What needs saying about two runs at a time.
   * @param {number} time
   */
  remark(time) {
    const [run, ghost] = this.runs;
    const ended = this.runs.find((each) => each.isOverAt(time));
    if (ended) return `${ended.data.label} has ended, at step ${ended.data.frames[ended.index][0]}.`;
    const thinned = ghost && input("ghost").checked && this.player.times.length < run.times.length;
    return thinned ? "With the ghost, only the steps that both runs have recorded are shown." : "";
  }

  /** @param {number} time Of a frame. */
  paint(time) {
    const [run, ghost] = this.runs;
    this.paintedTime = time;
    /** @param {string} id */
    const on = (id) => input(id).checked;
    this.keepUp();
    input("follow").checked = this.followed?.thing === this.selected;
    const marks = [
      on("contacts") ? [contactMarks(run, this.page.grain / 2)] : [],
      on("joints") ? [jointMarks(run)] : [],
      on("pins") ? [pinMarks(run)] : [],
    ];
    const look = {
      selected: this.selected,
      dimSleepers: on("sleepers"),
      glassWalls: on("glass"),
      ghost: on("ghost") && Boolean(ghost?.hasFrameAt(time)),
    };
    this.scene.draw(look, marks.flat());
    const [, , , awake, contacts] = run.data.frames[run.index];
    const leader = run.isOverAt(time) ? ghost : run;
    const [step] = leader.data.frames[leader.index];
    element("clock").textContent = `step ${step} · ${time.toFixed(3)} s`;
    const squares = this.hasGround ? ` · squares of ${brief(this.scene.square())} m` : "";
    const whole = run.data.showsAll ? "" : " in the whole scene";
    element("counts").textContent = `${awake} awake · ${contacts} contacts${whole}${squares}`;
    showText("remark", this.remark(time));
    for (const plot of this.plots) plot.show(time);
    showSelection(this.runs.every((each) => each.hasFrameAt(time)) ? this.runs : [run], this.selected);
  }
}

/** @param {unknown} problem */
function fail(problem) {
  showText("notice", problem instanceof Error ? problem.message : `${problem}`);
  console.error(problem);
}

async function openViewer() {
  const runs = await Promise.all([...document.querySelectorAll(".run")].map(Run.load));
  const viewer = new Viewer(JSON.parse(element("page").textContent ?? ""), runs);
  await viewer.open();
  showText("notice", "");
  return viewer;
}

const OPENED = openViewer().catch(fail);
