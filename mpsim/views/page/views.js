
// Each view draws the simulation as it stands. Names reach the page only as text nodes.

const MOST_TERMS = 40, MOST_ROWS = 24, ROW = 26, COLUMN = 22;

function element(tag, attributes = {}, ...children) {
  const isShape = ["svg", "path", "rect", "text"].includes(tag);
  const made = isShape ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const SVG = "http://www.w3.org/2000/svg";
const brief = value => String(+value.toPrecision(4));

// A number of units, exactly if it is whole or a ratio of wholes.
function amount(count, unit) {
  if (typeof count !== "bigint" && !Number.isSafeInteger(count)) return String(+(count / unit).toPrecision(6));
  let [a, b] = [count, unit].map(BigInt);
  const [above, below] = [a, b];
  while (b) [a, b] = [b, a % b];
  const divisor = a < 0n ? -a : a, [top, bottom] = [above / divisor, below / divisor];
  if (bottom === 1n) return String(top);
  return 10n ** 6n % bottom === 0n && Math.abs(Number(top)) < 1e9 ? String(Number(top) / Number(bottom)) : `${top}/${bottom}`;
}

function showDiagram(simulation, data, chosen) {
  for (const [id, signals] of Object.entries(data.nodes)) {
    const node = document.getElementById(id);
    node?.classList.toggle("on", signals.some(signal => simulation.now[signal] > 0));
    node?.classList.toggle("chosen", signals.includes(chosen));
  }
  for (const [id, [sources, ages]] of Object.entries(data.edges)) {
    const isOn = sources.some((source, k) => simulation.value(source, simulation.tick - ages[k]) > 0);
    document.getElementById(id)?.classList.toggle("on", isOn);
  }
}

// Sentences on a cell's potential, other hidden state and noise.
function* remarks(simulation, cell, added) {
  const {tick, now} = simulation, {name, state} = simulation.kinds[cell], at = simulation.stateAt[cell];
  if (name === "integrate") {
    const before = simulation.history[tick - 1];
    yield `Its potential was ${brief(before[at])}, and is now ${brief(now[at])}.`;
    if (before[at + 1]) yield "It is refractory, so it ignores its fibers.";
    else if (simulation.cells[cell].prompted && !added.isReached) yield "No fiber prompts it.";
  } else yield* state.map((variable, k) => `Its ${variable} is ${brief(now[at + k])}.`);
  if (simulation.noise.has(cell)) {
    const {temperature, chance, lowest, errs} = simulation.luck(cell, tick, added);
    if (chance !== null) yield `At the temperature ${brief(temperature)}, its chance to be 1 is ${+chance.toFixed(4)}.`;
    if (errs && (now[cell] || !lowest)) yield "Its error gave the opposite value.";
  }
}

function showWhy(simulation, cell) {
  const {names, tick} = simulation, parts = [];
  const say = text => parts.push(element("p", {}, text));
  if (cell < names.length) say(`${names[cell]} is ${brief(simulation.now[cell])} at tick ${tick}.`);
  if (cell >= names.length) say("This circuit has no signals.");
  else if (simulation.isInput(cell)) say("It is an input.");
  else if (tick === 0) say("That is its first value. Take a step to see its sum.");
  else {
    const added = simulation.explain(cell), {sum, threshold, unit, vetoed, terms} = added;
    say(`Sum ${amount(sum, unit)}, threshold ${amount(threshold, unit)}${vetoed ? ", but it is vetoed" : ""}.`);
    for (const sentence of remarks(simulation, cell, added)) say(sentence);
    const shown = terms.length > MOST_TERMS ? terms.filter(term => term.value).sort((a, b) => b.isVeto - a.isVeto) : terms;
    parts.push(element("ul", {}, ...shown.slice(0, MOST_TERMS).map(({source, when, weight, value, isVeto}) => {
      const effect = isVeto ? (value > 0 ? "a veto" : "no veto") : `times ${amount(weight, unit)}`;
      return element("li", {}, `${names[source]} was ${brief(value)} at tick ${when}: ${effect}`);
    })));
    if (terms.length > MOST_TERMS) say(`It has ${terms.length} fibers in all.`);
  }
  document.getElementById("why").replaceChildren(...parts);
}

function waveRows(simulation, data, chosen) {
  const {names, inputs} = simulation, few = list => list.length <= MOST_ROWS ? list : [];
  const named = signals => signals.map(signal => [names[signal], signal]);
  const rows = [...named(few(inputs)), ...few(data.outputs), ...named(few([...names.keys()]))];
  const withPotential = ([name, signal]) =>
    [[name, signal], ...simulation.kinds[signal].name === "integrate" ? [[`${names[signal]}.v`, simulation.stateAt[signal]]] : []];
  return [...new Map([...rows, ...named(chosen < names.length ? [chosen] : [])].flatMap(withPotential))];
}

function showWaves(simulation, data, chosen) {
  const holder = document.getElementById("waves"), rows = waveRows(simulation, data, chosen);
  const width = document.querySelector("main").clientWidth - 28, height = ROW * (rows.length + 1);
  const left = Math.min(width / 3, 14 + 7.5 * Math.max(4, ...rows.map(([name]) => name.length)));
  const first = Math.max(0, simulation.tick + 1 - Math.floor((width - left) / COLUMN));
  const past = simulation.history.slice(first), x = k => left + k * COLUMN, every = simulation.tick < 100 ? 1 : 5;
  const shapes = [element("rect", {class: "now", x: x(past.length - 1), width: COLUMN, height}), element("text", {y: 16}, "tick")];
  past.forEach((_, k) => {
    shapes.push(element("path", {class: "rule", d: `M${x(k)} ${ROW}V${height}`}));
    if ((first + k) % every === 0) shapes.push(element("text", {x: x(k + .5), y: 16, "text-anchor": "middle"}, String(first + k)));
  });
  rows.forEach(([name, signal], row) => {
    const values = past.map(all => all[signal]), low = Math.min(0, ...values), high = Math.max(1, ...values);
    const y = value => ROW * (row + 2) - 5 - (ROW - 10) * (value - low) / (high - low);
    const steps = values.map((value, k) => `V${y(value)}H${x(k + 1)}`).join(""), room = Math.floor((left - 10) / 7.5);
    shapes.push(
      element("text", {y: ROW * (row + 2) - 8}, name.length > room ? `…${name.slice(1 - room)}` : name),
      element("path", {class: "high", d: `M${left} ${y(0)}${steps}V${y(0)}Z`}),
      element("path", {class: "level", d: `M${left} ${y(values[0])}${steps}`}));
  });
  holder.replaceChildren(element("svg", {width, height, role: "img", "aria-label": "Waveform"}, ...shapes));
}

function showPicture(simulation, {canvas, columns, signals, cursor}) {
  const pen = canvas.getContext("2d"), size = canvas.width / columns;
  const corner = k => [k % columns * size, Math.floor(k / columns) * size, size, size];
  signals.forEach((signal, k) => {
    const value = Math.max(-1, Math.min(1, simulation.now[signal]));
    const ink = simulation.kinds[signal].isBit ? value : (value + 1) / 2;
    pen.fillStyle = `hsl(215 20% ${100 - 86 * ink}%)`;
    pen.fillRect(...corner(k));
  });
  if (canvas.matches(":focus-visible")) {
    Object.assign(pen, {strokeStyle: "#2563eb", lineWidth: 3});
    pen.strokeRect(...corner(cursor));
  }
}
