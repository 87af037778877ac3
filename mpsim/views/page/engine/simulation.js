// The language's definition of a tick, as in engines/reference.py.

function unpack(text, Type) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = characters.charCodeAt(k);
  return new Type(bytes.buffer);
}

class Simulation {
  constructor(net) {
    Object.assign(this, net);
    this.sources = unpack(net.sources, Uint32Array);
    this.delays = unpack(net.delays, Uint32Array); // 0 reads the tick that is being computed
    this.weights = unpack(net.weights, Float64Array);
    this.vetoes = unpack(net.vetoes, Uint8Array);
    this.hasExactSum = unpack(net.hasExactSum, Uint8Array);
    this.thresholds = [...net.thresholds];
    this.stuck = new Set(net.stuck);
    const whole = text => text[0] === "-" ? -BigInt(text.slice(1)) : BigInt(text);
    this.wide = new Map(Object.entries(net.wide).map(([cell, texts]) => [+cell, texts.map(whole)]));
    this.kinds = net.kinds.map(number => net.kindTable[number]);
    const settings = Object.entries(net.settings).map(([name, text]) => [name, unpack(text, Float64Array)]);
    // What the rules see as `cell`. The hidden state is copied in before each call, and out after it.
    this.cells = this.plainThresholds.map((threshold, k) => Object.fromEntries([
      ["threshold", threshold], ...settings.map(([name, column]) => [name, column[k]]),
      ...Object.entries(net.exactSettings[k] ?? {}).map(([name, text]) => [name, whole(text)])]));
    this.noise = new Map(net.noise.map(([cell, temperature, source, error, keys]) => [cell, {temperature, source, error, keys}]));
    // A row of the history has each signal's value, and after those the hidden state.
    // Its `exact` has the potentials of the exact cells again, without rounding.
    this.width = this.kinds.length;
    this.stateAt = this.kinds.map(kind => (this.width += kind.state.length) - kind.state.length);
    this.inputs = [...net.kinds.keys()].filter(signal => this.isInput(signal));
    // For how many ticks a signal's value matters.
    this.reach = this.kinds.map(() => 1);
    this.sources.forEach((source, k) => this.reach[source] = Math.max(this.reach[source], this.delays[k]));
    this.history = new History();
  }

  isInput(signal) { return this.kinds[signal].isInput; }
  value(signal, tick) { return tick < 0 ? 0 : this.history.at(tick)[signal]; }

  turns(tick) {
    const cells = [...this.kinds.keys()];
    for (const [first, size, key] of this.shuffles) {
      const stream = mix(mix(key) + tick);
      for (let i = 1; i < size; i++) {
        const j = Math.floor(mix(stream + mix(i)) * (i + 1) / 2 ** 32);
        [cells[first + i], cells[first + j]] = [cells[first + j], cells[first + i]];
      }
    }
    return cells;
  }

  // The sum and the threshold in the cell's own whole units, which are BigInts where floats would round.
  add(cell, tick, newest) {
    const first = this.starts[cell], end = this.starts[cell + 1], wide = this.wide.get(cell);
    const {sources, delays, weights, vetoes, history} = this;
    let sum = wide ? 0n : 0, vetoed = false, isReached = false;
    for (let k = first; k < end; k++) {
      const delay = delays[k];
      const value = delay === 0 ? newest[sources[k]] : delay > tick ? 0 : history.at(tick - delay)[sources[k]];
      isReached ||= value !== 0;
      if (vetoes[k]) vetoed ||= value > 0;
      else sum += wide ? wide[2 + k - first] * BigInt(value) : weights[k] * value;
    }
    return {sum, vetoed, isReached, threshold: wide ? wide[1] : this.thresholds[cell], unit: wide ? wide[0] : this.units[cell]};
  }

  respond(cell, a, y, values) {
    const {name, state} = this.kinds[cell], own = this.cells[cell], first = this.stateAt[cell];
    state.forEach((variable, k) => own[variable] = values[first + k]);
    const value = RULES[name](a, y, own);
    state.forEach((variable, k) => values[first + k] = own[variable]);
    return value;
  }

  // The cell's new value, or NaN if its numbers overflow.
  integrate(cell, added, values) {
    const {sum, unit} = added, own = this.cells[cell], at = this.stateAt[cell];
    if (!(cell in this.exactSettings)) {
      const counts = !added.vetoed && !values[at + 1], value = this.respond(cell, ratio(sum, unit), added, values);
      return counts && !(Number.isFinite(ratio(sum, unit)) && Number.isFinite(own.v)) ? NaN : value;
    }
    [own.v, own.rest] = [this.history.last.exact?.[cell] ?? 0n, values[at + 1]];
    const value = RULES.integrate(BigInt(sum), added, own);
    [values.exact[cell], values[at], values[at + 1]] = [own.v, ratio(own.v, BigInt(unit)), own.rest];
    return value;
  }

  // What the noise of a cell does. `chance` is null if its temperature has no say.
  luck(cell, tick, {sum, threshold, unit, vetoed}) {
    const {source, error, keys, ...own} = this.noise.get(cell), lowest = this.kinds[cell].isBit ? 0 : -1;
    const temperature = source < 0 ? own.temperature : this.value(source, tick - 1);
    const chance = temperature > 0 && !vetoed ? logistic((1 - lowest) * ratio(sum - threshold, unit) / temperature) : null;
    const drawn = chance === null ? null : happens(chance, keys[0], keys[1], tick) ? 1 : lowest;
    return {temperature, chance, drawn, lowest, errs: happens(error, keys[2], keys[3], tick)};
  }

  decide(cell, tick, values) {
    const added = this.add(cell, tick, values), {sum, vetoed, threshold} = added;
    if (this.kinds[cell].name === "integrate") return this.integrate(cell, added, values);
    const a = typeof sum === "bigint" ? (sum > threshold) - (sum < threshold) : sum - threshold;
    if (!vetoed && !Number.isFinite(a)) return NaN;
    const value = vetoed ? 0 : this.respond(cell, a, values[cell], values);
    if (!this.noise.has(cell)) return value;
    const {drawn, lowest, errs} = this.luck(cell, tick, added);
    return errs ? 1 + lowest - (drawn ?? value) : drawn ?? value;
  }

  // Adds tick 0 to an empty history. `drawn` maps cells to values that replace their `init`.
  start(drawn) {
    this.history.push(Float64Array.from({length: this.width}, (_, k) => drawn.get(k) ?? this.init[k] ?? 0));
  }

  // Adds a tick. Inputs keep their values, and may be set afterwards: no cell reads them yet.
  step() {
    const tick = this.history.length, values = Object.assign(this.history.last.slice(), {exact: {}});
    for (const cell of this.turns(tick)) {
      if (this.isInput(cell)) continue;
      values[cell] = this.decide(cell, tick, values);
      if (!Number.isFinite(values[cell])) throw new RangeError(`${this.names[cell]} overflows at tick ${tick}`);
    }
    this.history.push(values);
  }

  // What a cell saw when it took its value at this tick.
  explain(cell, tick) {
    const seen = this.history.at(tick - 1).slice(), moved = new Set();
    for (const other of this.turns(tick)) {
      if (other === cell) break;
      seen[other] = this.history.at(tick)[other];
      moved.add(other);
    }
    const terms = this.fibersInto(cell).map(fiber => {
      const source = this.sources[fiber], when = tick - (this.delays[fiber] || (moved.has(source) ? 0 : 1));
      return {when, value: this.value(source, when), source, isVeto: this.vetoes[fiber] > 0};
    });
    return {...this.add(cell, tick, seen), terms};
  }

  fibersInto(cell) { return range(this.starts[cell + 1] - this.starts[cell]).map(k => this.starts[cell] + k); }

  // The weight of a fiber or, if `fiber` is null, the threshold, as a count and a unit.
  numberOf(cell, fiber) {
    const wide = this.wide.get(cell);
    if (wide) return [wide[fiber === null ? 1 : 2 + fiber - this.starts[cell]], wide[0]];
    return [fiber === null ? this.thresholds[cell] : this.weights[fiber], this.units[cell]];
  }

  // Changes that number to `above / below`, which are BigInts. An exact sum stays exact.
  change(cell, fiber, [above, below]) {
    const own = this.cells[cell];
    if (fiber === null && !(cell in this.exactSettings)) own.threshold = ratio(above, below);
    if (!this.hasExactSum[cell]) {
      if (fiber === null) this.thresholds[cell] = ratio(above, below);
      else this.weights[fiber] = ratio(above, below);
      return;
    }
    const old = this.wide.get(cell)
      ?? [this.units[cell], this.thresholds[cell], ...this.fibersInto(cell).map(k => this.weights[k])].map(BigInt);
    const factor = below / gcd(below, old[0]), wide = old.map(number => number * factor);
    wide[fiber === null ? 1 : 2 + fiber - this.starts[cell]] = above * wide[0] / below;
    this.wide.set(cell, wide);
    if (!(cell in this.exactSettings)) return;
    for (const name of Object.keys(this.exactSettings[cell])) if (name !== "leak") own[name] *= factor;
    own.threshold = wide[1];
  }
}
