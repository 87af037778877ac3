// All that the reader has entered, and the tick that is shown.
// The history follows from what was entered, so any tick can be computed again.

class Run {
  constructor({net, preset, pulses}) {
    Object.assign(this, {net, preset, pulses, simulation: new Simulation(net)});
    this.tick = 0;
    this.end = 0; // the latest tick that was visited
    this.entries = new Map(); // by tick, a map from inputs to their values
    this.presetEnd = Infinity; // the last tick that takes its inputs from the preset
    this.drawn = new Map(); // values of cells at tick 0
    this.edits = new Map(); // changed thresholds and weights
    this.folds = new Map();
    this.failure = ""; // why the history cannot grow
    this.forget(0);
  }

  get now() { return this.simulation.history[this.tick]; }
  values(signals, tick = this.tick) { return signals.map(signal => this.simulation.value(signal, tick)); }

  // Computes the history up to `tick`, and tells whether that was possible.
  compute(tick) {
    const {simulation} = this, {history} = simulation;
    while (history.length <= tick && !this.failure) {
      try {
        if (history.length) simulation.step();
        else simulation.start(this.drawn);
        this.setInputs(history.length - 1, history.at(-1));
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        this.failure = error.message;
      }
    }
    return tick < history.length;
  }

  setInputs(tick, row) {
    if (tick <= this.presetEnd) {
      const {signals, rows, random} = this.preset;
      signals.forEach((signal, k) => row[signal] = rows[tick]?.[k] ?? 0);
      for (const [takers, chance, state, increment] of random) {
        const source = draws(BigInt(state), BigInt(increment), tick * takers.length);
        for (const signal of takers) {
          const bit = Number(source.next().value < chance);
          if (signal >= 0) row[signal] = bit;
        }
      }
    } else for (const signal of this.pulses) if (!this.simulation.stuck.has(signal)) row[signal] = 0;
    for (const [signal, value] of this.entries.get(tick) ?? []) row[signal] = value;
  }

  goTo(tick) {
    this.compute(tick);
    this.tick = Math.max(0, Math.min(tick, this.simulation.history.length - 1));
    this.end = Math.max(this.end, this.tick);
  }

  // Computes the history again from `tick` on. Ticks after the shown one wait if they take long.
  forget(tick) {
    const {history} = this.simulation;
    for (const list of [history, ...this.folds.values()]) list.length = Math.min(list.length, tick);
    this.failure = "";
    this.goTo(this.tick);
    const deadline = performance.now() + 100;
    while (history.length <= this.end && performance.now() < deadline && this.compute(history.length));
    this.end = history.length - 1;
  }

  // Gives what `next(previous result, tick)` comes to at this tick. Results are kept.
  fold(next, tick) {
    if (!this.folds.has(next)) this.folds.set(next, []);
    const results = this.folds.get(next);
    while (results.length <= tick) results.push(next(results.at(-1), results.length));
    return results[tick];
  }

  // Pairs each signal with its value, except those that are stuck.
  free(signals, values) {
    return signals.map((signal, k) => [signal, values[k]]).filter(([signal]) => !this.simulation.stuck.has(signal));
  }

  // Sets inputs at the shown tick. What was entered for later ticks stays.
  enter(signals, values) {
    this.entries.set(this.tick, new Map([...this.entries.get(this.tick) ?? [], ...this.free(signals, values)]));
    this.presetEnd = Math.min(this.presetEnd, this.tick);
    this.forget(this.tick);
  }

  // Starts again, with a row of values for each tick in place of all that was entered.
  enterAll(signals, rows) {
    this.entries = new Map(rows.map((row, tick) => [tick, new Map(this.free(signals, row))]));
    this.presetEnd = -1;
    this.restart();
  }

  // Starts again, with these values of cells at tick 0.
  draw(cells, values) {
    for (const [cell, value] of this.free(cells, values)) this.drawn.set(cell, value);
    this.restart();
  }

  // Forgets the inputs that were entered. What was drawn stays, and so do the inputs of a probe.
  reset(keepsInputs) {
    if (!keepsInputs) [this.entries, this.presetEnd] = [new Map(), Infinity];
    this.restart();
  }

  restart() {
    this.tick = this.end = 0;
    this.forget(0);
  }

  // Changes the weight of a fiber or, if `fiber` is null, the threshold.
  edit(cell, fiber, number) {
    const key = `${cell} ${fiber}`, was = this.edits.get(key)?.was ?? this.numberText(cell, fiber);
    this.simulation.change(cell, fiber, number);
    const is = this.numberText(cell, fiber);
    if (is === was) this.edits.delete(key);
    else this.edits.set(key, {cell, fiber, was, is});
    this.forget(0);
  }

  isEdited(cell, fiber) { return this.edits.has(`${cell} ${fiber}`); }

  undoEdits() {
    this.edits.clear();
    this.simulation = new Simulation(this.net);
    this.forget(0);
  }

  numberText(cell, fiber) {
    const [count, unit] = this.simulation.numberOf(cell, fiber);
    return this.simulation.hasExactSum[cell] ? exactText(count, unit) : String(count / unit);
  }

  // Whether these signals have at both ticks the same values.
  isSame(signals, tick, other) {
    return signals.every(signal => this.simulation.value(signal, tick) === this.simulation.value(signal, other));
  }
}
