// The answer of a machine: its state, read from the cells of its net, and the word so far.

const MOST_SHOWN_SYMBOLS = 40;

// What the machine reads: a symbol or a pattern of bits. It is "" if no symbol is on.
const letterOf = ({symbols}, values) => symbols.length ? symbols.filter((_, k) => values[k]).join("+") : values.join("");
const letterAt = (run, machine, tick) => letterOf(machine, run.values(machine.inputs, tick));

const letterText = letter => /\s/.test(letter) ? `"${letter}"` : letter;

function wordText({symbols, inputs}, letters) {
  const areShort = symbols.length ? symbols.every(symbol => /^\S$/u.test(symbol)) : inputs.length === 1;
  return letters.map(letterText).join(areShort ? "" : " ");
}

function machineAnswer(machine, run, data) {
  const {states, symbols, accept} = machine;
  const others = data.outputs.flatMap(group => group.signals).filter(signal => signal !== accept);

  // The numbers of the states that the machine is in, before it reads the input of this tick.
  function statesAt(tick) {
    const row = run.simulation.history.at(tick);
    return range(states.length).filter(k => states[k][1].reduce((sum, [cell, weight]) => sum + weight * row[cell], 0) > 0);
  }

  // The last tick at which the machine was in some state.
  const lastAlive = run.fold((last, tick) => statesAt(tick).length ? tick : last ?? -1);
  const lacksSymbol = tick => symbols.length > 0 && letterAt(run, machine, tick) === "";
  const named = numbers => `${numbers.length > 1 ? "states" : "state"} ${listed(numbers.map(k => states[k][0]))}`;

  function word(length) {
    const first = Math.max(0, length - MOST_SHOWN_SYMBOLS);
    const letters = range(length - first).map(k => letterAt(run, machine, first + k));
    return length ? `${first ? "…" : ""}${wordText(machine, letters)}` : "the empty word";
  }

  // The outputs for the first `length` symbols come one tick after the state.
  function verdict(length) {
    if (!run.compute(length + 1)) return {details: []};
    const emitted = others.filter(signal => run.simulation.value(signal, length + 1) > 0).map(signal => run.simulation.names[signal]);
    const details = others.length && length ? [`The last move emits ${emitted.length ? listed(emitted) : "nothing"}.`] : [];
    if (accept === null) return {details: [`It has read ${word(length)}.`, ...details]};
    const accepts = run.simulation.value(accept, length + 1) > 0;
    return {accepts, details: [`It ${accepts ? "accepts" : "does not accept"} ${word(length)}.`, ...details]};
  }

  function describe(tick) {
    const alive = lastAlive(tick), tiles = outputTiles(run, data.outputs, tick, run.compute(tick + 1) ? tick + 1 : tick);
    if (alive === tick) {
      const {accepts, details} = verdict(tick), opening = accepts === undefined ? "" : accepts ? "accepted, in " : "not accepted, in ";
      return {headline: opening + named(statesAt(tick)), details, tiles, tone: accepts ? "good" : "", last: tick + 1};
    }
    if (alive < 0) return {headline: "halted", details: ["It has not been in any state."], tiles, tone: "bad"};
    if (alive < run.oldest) return {headline: "halted", details: [`It was last in a state at tick ${alive}.`], tiles, tone: "bad"};
    const where = named(statesAt(alive));
    const details = lacksSymbol(alive)
      ? [...verdict(alive).details.slice(0, 1), `Then it got no symbol at tick ${alive}, in ${where}.`]
      : [`At tick ${alive}, there was no next state for ${letterText(letterAt(run, machine, alive))} in ${where}.`];
    return {headline: "halted", details, tiles, tone: "bad"};
  }

  // A hold cell keeps the state without a symbol, but Play has nothing more to show then either.
  const isOver = tick => lastAlive(tick) < tick || lacksSymbol(tick) && tick >= run.preset.rows.length;
  return {describe, isOver, statesAt, lastAlive, lacksSymbol,
    curves: [{name: "state", text: tick => statesAt(tick).map(k => states[k][0]).join(", ") || "halted"}]};
}
