// The input of a machine: a button for each symbol, and a field for a whole word.

const MOST_LETTERS = 2000; // that the field shows

// Gives the machine one symbol, and takes a step.
function giveSymbol(run, {inputs}, answer, number) {
  // A machine that halted for lack of a symbol gets this one at the tick where it was missing.
  const alive = answer.lastAlive(run.tick);
  if (alive >= run.oldest && answer.lacksSymbol(alive)) run.goTo(alive);
  run.enter(inputs, inputs.map((_, k) => Number(k === number)));
  run.goTo(run.tick + 1);
}

// A row of input values for each tick. The rules are those of the option `--word`.
function parseWord(text, {symbols, inputs}) {
  const hasCommas = symbols.some(symbol => symbol.includes(","));
  const words = symbols.includes(text) ? [text] : [...text.normalize().matchAll(hasCommas ? /"([^"]+)"|\S+/g : /"([^"]+)"|[^\s,]+/g)].map(found => found[1] ?? found[0]);
  const areShort = symbols.length ? symbols.every(symbol => [...symbol].length === 1) : inputs.length === 1;
  return (areShort ? [...words.join("")] : words).map(letter => {
    if (symbols.includes(letter)) return symbols.map(symbol => Number(symbol === letter));
    if (symbols.length) throw new InputError(`${letter} is not a symbol. The symbols are ${listed(symbols)}.`);
    if (/[^01]/.test(letter) || letter.length !== inputs.length) throw new InputError(`Each tick takes ${counted(inputs.length, "bit")}, with spaces between ticks.`);
    return [...letter].map(Number);
  });
}

// The letters that were given, up to the first tick without a symbol.
function wordSoFar(run, machine) {
  const given = Math.max(run.end, run.isPreset(machine.inputs) ? run.preset.rows.length : 0);
  const letters = run.inputRows(machine.inputs, Math.min(given, MOST_LETTERS)).map(values => letterOf(machine, values));
  return letters.includes("") ? letters.slice(0, letters.indexOf("")) : letters;
}

function wordField({symbols}, page) {
  const {run, data: {answer: machine}} = page;
  const apply = typed => {
    const rows = parseWord(typed, machine);
    page.pause();
    run.enterAll(machine.inputs, [...rows, machine.inputs.map(() => 0)]);
    run.goTo(rows.length);
  };
  const text = textField({id: "word"}, () => wordText(machine, wordSoFar(run, machine)), apply);
  const keys = symbols.map((symbol, k) => {
    const key = button(letterText(symbol), () => pressInput(page, machine.inputs[k]));
    key.disabled = areStuck(run, [machine.inputs[k]]);
    return key;
  });
  const node = element("div", {class: "field word"},
    element("label", {}, element("span", {}, "Type a word"), text.input), text.error,
    ...keys.length ? [element("div", {id: "symbols", role: "group", "aria-label": "Symbols"}, element("span", {}, "or give one symbol"), ...keys)] : []);
  const show = () => {
    text.show();
    keys.forEach((key, k) => key.setAttribute("aria-pressed", run.now[machine.inputs[k]] > 0));
  };
  return {node, show};
}
