// Writes the run so far as a `run` command and as a `test` block.

// Double quotes work in the shells of all systems, but a Unix shell still reads some signs in them.
function shellWord(word) {
  if (/^[\w=.,:\/+-]+$/.test(word)) return word;
  return /["$`\\!]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : `"${word}"`;
}

const isNumber = ({isBit, signals}) => isBit && signals.length > 1;

// The values of a group for each tick up to `last`. An input is 0 after its last value.
function rowsOf(run, {signals}, last, isInput) {
  if (!isInput) return range(last + 1).map(tick => run.values(signals, tick));
  const rows = run.inputRows(signals, last + 1);
  return rows.slice(0, 1 + rows.findLastIndex(row => row.some(value => value)));
}

// The symbols, if the inputs so far are a word that can be written without quotes.
function plainWord(run, {answer: machine}, last) {
  if (!machine.symbols?.length || run.net.stuck.length) return null;
  const letters = rowsOf(run, {signals: machine.inputs}, last, true).map(values => letterOf(machine, values));
  return letters.length && letters.every(letter => /^([a-z]\w*|\d)$/i.test(letter)) ? letters : null;
}

// The arrays and cells that do not start as their file says.
function changedStarts(run, {cells}) {
  return cells.filter(({signals}) => signals.some(signal => !run.simulation.stuck.has(signal) && run.simulation.value(signal, 0) !== run.net.declaredInit[signal]));
}

function runCommand(run, data, last) {
  const words = ["mpsim", "run", ...data.source], word = plainWord(run, data, last), {names, stuck, seed} = run.net;
  if (word) words.push("--word", wordText(data.answer, word));
  for (const group of word ? [] : data.inputs.filter(({signals}) => !areStuck(run, signals))) {
    const [, chance] = run.isPreset(group.signals) && run.preset.random.find(([takers]) => String(takers) === String(group.signals)) || [];
    const rows = chance === undefined && rowsOf(run, group, last, true);
    const text = chance !== undefined ? `random:${chance}` : isNumber(group) ? rows.map(numberOfBits).join(",") : rows.flat().join(group.isBit ? "" : ",");
    if (text) words.push("-i", `${group.name}=${text}`);
  }
  for (const {name, signals} of changedStarts(run, data)) words.push("--init", `${name}=${run.values(signals, 0)}`);
  for (const signal of stuck) words.push("--stuck", `${names[signal]}=${run.net.init[signal]}`);
  if (seed !== "0") words.push("--seed", seed);
  return [...words, "--ticks", String(last + 1)].map(shellWord).join(" ");
}

function testBlock(run, data, last) {
  const list = values => `[${values.join(", ")}]`;
  const row = (group, rows) => `${group.quoted}: ` + (group.isBit && group.signals.length === 1 ? rows.join("")
    : list(rows.map(values => isNumber(group) && group.shape.length === 1 ? numberOfBits(values) : group.shape.length ? list(values) : values[0])));
  const nested = (values, [, ...rest]) => rest.length ? list(range(values.length / rest.reduce((a, b) => a * b)).map((k, _, {length}) =>
    nested(values.slice(k * values.length / length, (k + 1) * values.length / length), rest))) : list(values);

  const word = plainWord(run, data, last), expected = data.outputs.length ? data.outputs : data.cells.filter(group => group.signals.length);
  const inputs = data.inputs.map(group => [group, rowsOf(run, group, last - data.testLag, true)]).filter(([, rows]) => rows.length);
  const lines = [
    ...changedStarts(run, data).map(({quoted, signals, shape}) => `init ${quoted} = ${shape.length ? nested(run.values(signals, 0), shape) : run.values(signals, 0)}`),
    ...word ? [`word: ${word.join(" ")}`] : inputs.map(([group, rows]) => row(group, rows)),
    // An output that has the name of an input is that input.
    ...expected.filter(({name}) => !data.inputs.some(input => input.name === name)).map(group => row(group, rowsOf(run, group, last).slice(data.testLag)))];
  const parameters = data.source.filter((_, k) => data.source[k - 1] === "--set");
  const settings = (parameters.length ? ` with ${parameters.join(", ")}` : "") + (run.simulation.kinds.some(kind => kind.isGraded) ? " within 1e-6" : "");
  return `test "from the page"${settings} {\n${lines.map(line => `  ${line}\n`).join("")}}`;
}

function copyPanel({run, data, answer, pause}) {
  byId("copy").onclick = () => act(() => {
    pause();
    // The run goes on to the answer that the page has already shown.
    const wanted = Math.max(answer.describe(run.end).last ?? 0, run.end, data.testLag);
    const last = run.compute(wanted) ? wanted : run.simulation.history.length - 1;
    const {stuck, seed} = run.net, edits = [...run.edits.values()].map(edit => editText(run, edit));
    byId("command").value = runCommand(run, data, last);
    byId("test").value = run.oldest ? "" : testBlock(run, data, last);
    byId("copy-notes").replaceChildren(...[
      run.oldest && "There is no test, because the first ticks of this run are forgotten.",
      edits.length && `First change, in the circuit's file, ${edits.join(", and ")}.`,
      stuck.some(signal => data.cells.some(({signals}) => signals.includes(signal))) && "A test cannot make a cell stuck, so this one may fail.",
      seed !== "0" && `Run the test with --seed ${seed}.`,
    ].filter(Boolean).map(text => element("p", {}, text)));
    for (const copier of document.querySelectorAll("[data-copies]")) copier.textContent = "Copy";
    byId("copier").showModal();
  });
  for (const copier of document.querySelectorAll("[data-copies]")) {
    copier.onclick = () => {
      byId(copier.dataset.copies).select();
      // Unlike `navigator.clipboard`, this also works in a notebook's frame.
      copier.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
    };
  }
  byId("close").onclick = () => byId("copier").close();
  return () => {};
}
