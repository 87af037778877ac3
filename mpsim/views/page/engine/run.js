// All that the reader has entered, and the tick that is shown.
// The history follows from what was entered, so any tick can be computed again.

const MOST_VALUES = 3e7; // in the history
const LOOK_BACK = 128; // ticks before the shown one that an answer may read

class Run {
  constructor({net, preset, pulses}) {
    Object.assign(this, {net, preset, pulses, simulation: new Simulation(net)});
    this.random = preset.random.map(([takers, ...rest]) => [takers, randomBits(takers.length, ...rest)]);
    this.capacity = Math.floor(MOST_VALUES / (this.simulation.width + 16)); // in ticks
    this.margin = this.simulation.reach.reduce((a, b) => Math.max(a, b), LOOK_BACK);
    this.tick = 0;
    this.end = 0; // the latest tick that was visited
    this.entries = new Map(); // by tick, a map from inputs to their values
    this.takenOver = new Map(); // for an input, the first tick at which the reader set it
    this.drawn = new Map(); // values of cells at tick 0
    this.edits = new Map(); // changed thresholds and weights
    this.folds = [];
    this.failure = ""; // why the history cannot grow
    this.forget(0);
  }

  get now() { return this.simulation.history.at(this.tick); }
  values(signals, tick = this.tick) { return signals.map(signal => this.simulation.value(signal, tick)); }

  // The oldest tick that can still be shown. It needs some ticks before it.
  get oldest() {
    const {first} = this.simulation.history;
    return first && first + this.margin;
  }

  // Computes the history up to `tick`, and tells whether that was possible.
  compute(tick) {
    const {simulation} = this, {history} = simulation;
    while (history.length <= tick && !this.failure) {
      try {
        if (history.items.length >= this.capacity) this.dropOldest();
        if (history.length) simulation.step();
        else simulation.start(this.drawn);
        this.setInputs(history.length - 1, history.last);
      } catch (error) {
        if (!(error instanceof RangeError)) throw error;
        this.failure = error.message;
      }
    }
    return tick < history.length;
  }

  dropOldest() {
    if (this.margin >= this.capacity) throw new RangeError("the page cannot keep enough ticks for the longest delay");
    const {history} = this.simulation, first = Math.min(history.first + Math.ceil(this.capacity / 8), this.tick - this.margin);
    if (first <= history.first) return;
    for (const {results, at} of this.folds) {
      at(history.length - 1);
      results.dropBefore(first);
    }
    history.dropBefore(first);
  }

  // `row` has the inputs of the tick before.
  setInputs(tick, row) {
    const {signals, rows} = this.preset;
    const play = (signal, value) => { if (signal >= 0 && !(this.takenOver.get(signal) <= tick)) row[signal] = value; };
    if (tick) for (const signal of this.pulses) if (!this.simulation.stuck.has(signal)) row[signal] = 0;
    signals.forEach((signal, k) => play(signal, rows[tick]?.[k] ?? 0));
    for (const [takers, bitsAt] of this.random) bitsAt(tick).forEach((bit, k) => play(takers[k], bit));
    for (const [signal, value] of this.entries.get(tick) ?? []) row[signal] = value;
  }

  // The values of some inputs at the first ticks. They need no history.
  inputRows(signals, count) {
    const row = [...this.net.init];
    return range(count).map(tick => {
      this.setInputs(tick, row);
      return signals.map(signal => row[signal]);
    });
  }

  // Whether these inputs still follow the preset at all ticks.
  isPreset(signals) { return !signals.some(signal => this.takenOver.has(signal)); }

  // Of the forgotten ticks, only tick 0 can be reached, by computing the run again.
  goTo(tick) {
    if (tick === 0 && this.oldest) return this.restart();
    this.tick = Math.max(this.oldest, Math.min(tick, this.simulation.history.length - 1));
    while (this.tick < tick && this.compute(this.tick + 1)) this.tick++;
    this.end = Math.max(this.end, this.tick);
  }

  // Computes the history again from `tick` on. Ticks after the shown one wait if they take long.
  forget(tick) {
    const {history} = this.simulation;
    for (const list of [history, ...this.folds.map(fold => fold.results)]) list.cut(tick);
    this.failure = "";
    this.compute(0);
    this.goTo(this.tick);
    const deadline = performance.now() + 100;
    while (history.length <= this.end && performance.now() < deadline && this.compute(history.length));
    this.end = history.length - 1;
  }

  // Gives a function that finds what `next(previous result, tick)` comes to at a tick.
  fold(next) {
    const results = new History();
    const at = tick => {
      while (results.length <= tick) results.push(next(results.last, results.length));
      return results.at(tick);
    };
    this.folds.push({results, at});
    return at;
  }

  // Pairs each signal with its value, except those that are stuck.
  free(signals, values) {
    return signals.map((signal, k) => [signal, values[k]]).filter(([signal]) => !this.simulation.stuck.has(signal));
  }

  // Sets inputs at the shown tick. What was entered for later ticks stays.
  enter(signals, values) {
    this.entries.set(this.tick, new Map([...this.entries.get(this.tick) ?? [], ...this.free(signals, values)]));
    for (const signal of signals) this.takenOver.set(signal, Math.min(this.takenOver.get(signal) ?? Infinity, this.tick));
    this.forget(this.tick);
  }

  // Starts again, with a row of values for each tick in place of all that was entered.
  enterAll(signals, rows) {
    this.entries = new Map(rows.map((row, tick) => [tick, new Map(this.free(signals, row))]));
    this.takenOver = new Map(signals.map(signal => [signal, 0]));
    this.restart();
  }

  // Starts again, with these values of cells at tick 0.
  draw(cells, values) {
    for (const [cell, value] of this.free(cells, values)) this.drawn.set(cell, value);
    this.restart();
  }

  // Forgets the inputs that were entered, but gives `kept` at tick 0 the values that were last set.
  reset(kept) {
    const latest = new Map([...this.entries].sort(([a], [b]) => a - b).flatMap(([, entry]) => [...entry]));
    const signals = kept.filter(signal => latest.has(signal));
    this.enterAll(signals, [signals.map(signal => latest.get(signal))]);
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
    this.recompute();
  }

  // A run that has outgrown the history would take too long to compute again.
  recompute(simulation = this.simulation) {
    if (this.oldest) this.tick = this.end = 0;
    this.simulation = simulation;
    this.forget(0);
  }

  undoEdits() {
    this.edits.clear();
    this.recompute(new Simulation(this.net));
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
