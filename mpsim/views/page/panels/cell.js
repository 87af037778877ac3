// Explains the value of one cell, in the words of `mpsim why`, and lets the reader change its numbers.

const FIRST_FIBERS = 40, MORE_FIBERS = 200;

// Sentences on what one tick did to the potential of an `integrate` cell.
function* charging(own, before, after, value, added, sum, threshold) {
  const bias = typeof own.bias === "bigint" ? ratio(own.bias, BigInt(added.unit)) : own.bias, leaked = Number(own.leak) * before;
  // Without the digits that come from rounding, so that 0.1 + 0.2 - 0.3 is 0.
  const total = (...terms) => {
    const found = terms.reduce((a, b) => a + b);
    return rounded(Math.abs(found) < 1e-13 * Math.max(...terms.map(Math.abs)) ? 0 : found, 10);
  };
  const reached = total(before, -leaked, bias, ratio(added.sum, added.unit));
  const relation = (own.strict ? ["is not above", "is above"] : ["is below", "reaches"])[value];
  const outcome = own.prompted && !added.isReached ? "but no fiber prompts it" : `which ${relation} its threshold ${threshold}`;
  yield `Its potential was ${rounded(before, 10)}${leaked ? `, and ${total(before, -leaked)} after the leak` : ""}.`;
  yield `With ${bias ? `its bias ${rounded(bias, 10)} and ` : ""}its sum ${sum} that makes ${reached}, ${outcome}.`;
  if (rounded(after, 10) !== reached) yield `The potential is now ${rounded(after, 10)}.`;
}

// Sentences on why a cell has its value at a tick after 0.
function* reasons(simulation, cell, tick, added) {
  const {name, state, isThresholdTest, readsPrevious} = simulation.kinds[cell], at = simulation.stateAt[cell];
  const before = simulation.history.at(tick - 1), now = simulation.history.at(tick);
  const text = count => simulation.hasExactSum[cell] ? exactText(count, added.unit) : rounded(count / added.unit, 10);
  const [sum, threshold] = [added.sum, added.threshold].map(text), luck = simulation.noise.has(cell) && simulation.luck(cell, tick, added);
  const veto = added.terms.find(term => term.isVeto && term.value > 0);
  if (veto) yield `${simulation.names[veto.source]} vetoes it.`;
  if (name === "integrate") {
    if (veto || before[at + 1]) yield `${veto ? "So" : "It is still refractory, so"} its potential stays ${rounded(now[at], 10)}.`;
    else yield* charging(simulation.cells[cell], before[at], now[at], now[cell], added, sum, threshold);
    return;
  }
  if (luck && luck.chance !== null) {
    yield `Its sum ${sum} and its threshold ${threshold} give it the chance ${rounded(luck.chance, 3)} to be 1, at the temperature ${rounded(luck.temperature, 10)}.`;
  } else if (isThresholdTest) yield `Its sum ${sum} ${added.sum >= added.threshold ? "reaches" : "is below"} its threshold ${threshold}.`;
  else yield `It is a ${name} cell with the sum ${sum} and the threshold ${threshold}${readsPrevious ? `, and was ${rounded(before[cell], 10)}` : ""}.`;
  yield* state.map((variable, k) => `Its ${variable} is ${rounded(now[at + k])}.`);
  if (luck && luck.errs && (now[cell] || !luck.lowest)) yield "Then its error gave the opposite value.";
}

function cellPanel(page) {
  const {run, data, choose} = page, {names} = run.simulation;
  const groups = [...data.inputs, ...data.cells].filter(group => group.signals.length);
  byId("cell").hidden = !groups.length;
  if (!groups.length) return () => {};
  groups.forEach((group, k) => byId("array").append(element("option", {value: k}, group.name)));
  byId("array").onchange = () => act(() => choose(groups[byId("array").value].signals[0]));
  byId("element").onchange = () => act(() => choose(+byId("element").value));
  byId("more").onclick = () => act(() => addFibers(MORE_FIBERS));
  let cell = null, group = null, fields = [], rows = [];

  function numberEditor(fiber, label) {
    const own = cell, field = textField({"aria-label": label, "data-number": ""},
      () => run.numberText(own, fiber), typed => run.edit(own, fiber, parseExact(typed)));
    fields.push(field);
    return [field.input, field.error];
  }

  // Vetoes come first, because one of them decides alone.
  function addFibers(count) {
    const {simulation} = run, all = simulation.fibersInto(cell).sort((a, b) => simulation.vetoes[b] - simulation.vetoes[a]);
    for (const fiber of all.slice(rows.length, rows.length + count)) {
      const source = simulation.sources[fiber], value = element("td");
      const weight = simulation.vetoes[fiber] ? ["veto"] : numberEditor(fiber, `weight from ${names[source]}`);
      rows.push({fiber, value});
      byId("fibers").append(element("tr", {}, element("td", {}, button(names[source], () => choose(source), {class: "link"})), value, element("td", {}, ...weight)));
    }
    byId("fibers").parentNode.hidden = !all.length;
    byId("more").hidden = rows.length === all.length;
    byId("more").textContent = `Show more of its ${counted(all.length, "fiber")}`;
  }

  function build() {
    const found = groups.find(({signals}) => signals[0] <= cell && cell <= signals.at(-1));
    if (found !== group) {
      group = found;
      byId("element").replaceChildren(...group.signals.map(signal => element("option", {value: signal}, names[signal].slice(group.name.length))));
    }
    [byId("array").value, byId("element").value, byId("element").hidden] = [groups.indexOf(group), cell, !group.shape.length];
    [fields, rows] = [[], []];
    byId("fibers").replaceChildren();
    byId("threshold").replaceChildren();
    if (!run.simulation.isInput(cell) && !run.simulation.stuck.has(cell)) {
      const [input, error] = numberEditor(null, "threshold");
      byId("threshold").append(element("label", {}, element("span", {}, "threshold"), input), error);
    }
    addFibers(FIRST_FIBERS);
  }

  return () => {
    if (cell !== page.chosen) {
      cell = page.chosen;
      build();
    }
    const {simulation, tick} = run, isStuck = simulation.stuck.has(cell);
    const added = tick > 0 && !isStuck && !simulation.isInput(cell) && simulation.explain(cell, tick);
    const why = added ? [...reasons(simulation, cell, tick, added)].join(" ")
      : isStuck ? "It is stuck." : simulation.isInput(cell) ? "It is an input." : "That is its first value. Take a step to see its sum.";
    const value = simulation.isInput(cell) ? String(run.now[cell]) : rounded(run.now[cell], 10);
    byId("why").replaceChildren(element("b", {}, `${names[cell]} is ${value} at tick ${tick}.`), " ", why);
    if (data.answer.unit > 1) byId("why").append(" ", element("small", {}, `This net's weights are ${data.answer.unit.toLocaleString("en")} times those of its rule.`));
    byId("when").textContent = !added ? "" : added.terms.every(term => term.when === tick - 1) ? `at tick ${tick - 1}` : "value";
    for (const {fiber, value: place} of rows) {
      const term = added && added.terms[fiber - simulation.starts[cell]];
      place.replaceChildren(...term ? [rounded(term.value, 4), ...term.when === tick - 1 ? [] : [element("small", {}, term.when < 0 ? "not arrived" : `at tick ${term.when}`)]] : []);
      place.parentNode.classList.toggle("active", Boolean(term?.value));
    }
    for (const field of fields) field.show();
  };
}
