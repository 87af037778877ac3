
// What the reader can do.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent), simulation = new Simulation(data.net);
const memory = data.pictures.find(picture => picture.patterns), fields = new Map();
let chosen = data.outputs[0]?.[1] ?? 0, timer = null, followsPreset = true, remark = "";

function show() {
  byId("status").textContent = `tick ${simulation.tick}${remark && `: ${remark}`}`;
  byId("back").disabled = simulation.tick === 0;
  byId("play").setAttribute("aria-pressed", timer !== null);
  byId("chosen").value = chosen;
  for (const [signal, field] of fields) {
    if (field.type !== "number") field.setAttribute("aria-pressed", simulation.now[signal] > 0);
    else if (field !== document.activeElement) field.value = simulation.now[signal];
  }
  showDiagram(simulation, data, chosen);
  showWhy(simulation, chosen);
  showWaves(simulation, data, chosen);
  for (const picture of data.pictures) showPicture(simulation, picture);
}

const action = change => (...given) => { remark = ""; change(...given); show(); };

function pause() { clearTimeout(timer); timer = null; }

function followPreset() {
  if (!followsPreset) return;
  const {signals, rows, random} = data.preset;
  signals.forEach((signal, k) => simulation.now[signal] = rows[simulation.tick]?.[k] ?? 0);
  for (const [takers, chance, state, increment] of random) {
    const source = draws(BigInt(state), BigInt(increment), simulation.tick * takers.length);
    for (const signal of takers) {
      const bit = Number(source.next().value < chance);
      if (signal >= 0) simulation.now[signal] = bit;
    }
  }
}

function step() {
  try {
    simulation.step();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    remark = error.message;
    return pause();
  }
  followPreset();
  if (memory && simulation.isSettled) { remark = "settled"; pause(); }
}

function play() {
  timer = setTimeout(action(play), 1000 / 2 ** byId("speed").value);
  step();
}

function setInput(signal, value) {
  followsPreset = false;
  simulation.now[signal] = value;
  // Cells have seen only earlier inputs, so nothing needs to be computed again.
}

const toggle = action(signal => setInput(signal, simulation.now[signal] > 0 ? 0 : 1));

function reset() { pause(); simulation.reset(); followsPreset = true; followPreset(); }

function addInputs() {
  for (const signal of simulation.inputs.filter(signal => !memory?.signals.includes(signal))) {
    const name = simulation.names[signal], isReal = !simulation.kinds[signal].isBit;
    const field = isReal ? element("input", {type: "number", step: "any"}) : element("button", {}, name);
    if (isReal) field.oninput = action(() => setInput(signal, field.valueAsNumber || 0));
    else field.onclick = () => toggle(signal);
    fields.set(signal, field);
    byId("inputs").append(isReal ? element("label", {}, `${name} `, field) : field);
  }
  if (fields.size) byId("inputs").prepend("Inputs at this tick:");
}

function addDiagram() {
  for (const [id, signals] of Object.entries(data.nodes)) {
    const node = byId(id), [first] = signals;
    if (!node || !signals.length) continue;
    const press = signals.length === 1 && simulation.isInput(first) && simulation.kinds[first].isBit ? () => toggle(first) : action(() => chosen = first);
    for (const [name, value] of [["tabindex", 0], ["role", "button"], ["aria-label", simulation.names[first]]]) node.setAttribute(name, value);
    node.onclick = press;
    node.onkeydown = event => { if (["Enter", " "].includes(event.key)) { event.preventDefault(); press(); } };
  }
  // It shrinks to fit, but only so far that its text can still be read.
  const svg = document.querySelector("#diagram svg");
  if (svg) {
    const natural = svg.viewBox.baseVal.width;
    Object.assign(svg.style, {width: "100%", height: "auto", minWidth: `${.8 * natural}px`, maxWidth: `${1.5 * natural}px`});
  }
  simulation.names.forEach((name, signal) => byId("chosen").append(element("option", {value: signal}, name)));
  byId("chosen").onchange = action(() => chosen = +byId("chosen").value);
}

// A changed picture is a new probe, so time starts again from it.
const probe = action(valueAt => {
  const signs = memory.signals.map(signal => simulation.now[signal] > 0 ? 1 : -1);
  reset();
  memory.signals.forEach((signal, k) => setInput(signal, valueAt(k, signs[k])));
});

function addNoise(share) {
  const places = [...memory.signals.keys()].map(k => [Math.random(), k]).sort((a, b) => a[0] - b[0]);
  const flipped = new Set(places.slice(0, Math.round(share * places.length)).map(([, k]) => k));
  probe((k, sign) => flipped.has(k) ? -sign : sign);
}

function makeDrawable(picture, caption) {
  const {canvas, columns, signals, patterns} = picture, rows = Math.ceil(signals.length / columns);
  const paint = (at, ink) => { picture.cursor = at; chosen = signals[at]; probe((k, sign) => k === at ? ink : sign); };
  const opposite = at => simulation.now[signals[at]] > 0 ? -1 : 1;
  let ink = 1;
  canvas.onpointerdown = canvas.onpointermove = event => {
    const box = canvas.getBoundingClientRect(), part = (offset, size, count) => Math.max(0, Math.min(count - 1, Math.floor(offset / size * count)));
    const at = part(event.clientY - box.top, box.height, rows) * columns + part(event.clientX - box.left, box.width, columns);
    if (!event.buttons || at >= signals.length) return;
    if (event.type === "pointerdown") ink = opposite(at);
    paint(at, ink);
  };
  canvas.tabIndex = 0;
  canvas.onfocus = canvas.onblur = show;
  canvas.onkeydown = event => {
    const move = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns}[event.key];
    if (move) { picture.cursor = (picture.cursor + move + signals.length) % signals.length; show(); }
    else if (["Enter", " "].includes(event.key)) paint(picture.cursor, opposite(picture.cursor));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const stored = element("select", {id: "pattern"}, ...patterns.map(([label], k) => element("option", {value: k}, label)));
  const button = (id, text, press) => Object.assign(element("button", {id}, text), {onclick: press});
  const load = () => probe(k => patterns[stored.value][1][k]);
  stored.onchange = load;
  caption.append(
    ...patterns.length ? [element("label", {}, "Stored pattern ", stored), button("load", "Load it", load)] : [],
    button("noise", "Add 10% noise", () => addNoise(.1)),
    button("clear", "Clear", () => probe(() => -1)),
    "Draw on it, or use the arrows and the space bar. Then press Play.");
  if (patterns.length && signals.every(signal => !simulation.now[signal])) {
    signals.forEach((signal, k) => simulation.init[signal] = patterns[0][1][k]);
  }
}

function addPictures() {
  for (const picture of data.pictures) {
    const size = Math.ceil(400 / picture.columns), rows = Math.ceil(picture.signals.length / picture.columns);
    const caption = element("figcaption", {}, picture.name);
    picture.canvas = element("canvas", {width: size * picture.columns, height: size * rows, "aria-label": picture.name});
    picture.cursor = 0;
    if (picture === memory) makeDrawable(picture, caption);
    byId("pictures").append(element("figure", {}, picture.canvas, caption));
  }
}

const commands = {
  step: action(() => { pause(); step(); }),
  back: action(() => { pause(); simulation.back(); }),
  reset: action(reset),
  play: action(() => timer === null ? play() : pause()),
};
for (const [id, command] of Object.entries(commands)) byId(id).onclick = () => command();

document.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const id = {arrowright: "step", arrowleft: "back", p: "play", r: "reset"}[event.key.toLowerCase()];
  const field = /^[1-9]$/.test(event.key) && [...fields.values()][event.key - 1];
  if (id) commands[id]();
  else if (field) field.type === "number" ? field.focus() : field.click();
  else return;
  event.preventDefault();
};
window.onresize = show;

addInputs();
addDiagram();
addPictures();
commands.reset();
