// The language's definition of a tick, as in engines/reference.py, with every past tick kept.

const [INPUT, STEP, SIGN, SPIN, LINEAR, RAMP, SIGMOID, BIPOLAR, BISTABLE, REAL_INPUT] = Array(10).keys();
const MOST_VALUES = 3e7; // in the history

function unpack(text, Type) {
  const characters = atob(text), bytes = new Uint8Array(characters.length);
  for (let k = 0; k < bytes.length; k++) bytes[k] = characters.charCodeAt(k);
  return new Type(bytes.buffer);
}

function mix(x) {
  x = Math.imul(x ^ x >>> 16, 0x85ebca6b);
  x = Math.imul(x ^ x >>> 13, 0xc2b2ae35);
  return (x ^ x >>> 16) >>> 0;
}

function respond(kind, a, y, factor) {
  switch (kind) {
    case STEP: return a >= 0 ? 1 : 0;
    case SIGN: return a >= 0 ? 1 : -1;
    case SPIN: return a > 0 ? 1 : a < 0 ? -1 : y;
    case LINEAR: return a;
    case RAMP: return Math.min(Math.max(a / factor, 0), 1);
    case SIGMOID: return 1 / (1 + Math.exp(-a));
    case BIPOLAR: return Math.tanh(a / 2);
    case BISTABLE: return y + factor * (y - y * y * y + a);
  }
}

class Simulation {
  constructor(net) {
    Object.assign(this, net);
    this.sources = unpack(net.sources, Uint32Array);
    this.delays = unpack(net.delays, Uint32Array); // 0 reads the tick that is being computed
    this.weights = unpack(net.weights, Float64Array);
    this.vetoes = unpack(net.vetoes, Uint8Array);
    const whole = text => text[0] === "-" ? -BigInt(text.slice(1)) : BigInt(text);
    this.wide = new Map(Object.entries(net.wide).map(([cell, texts]) => [+cell, texts.map(whole)]));
    this.inputs = [...net.kinds.keys()].filter(signal => this.isInput(signal));
    this.reach = this.delays.reduce((a, b) => Math.max(a, b), 1);
    this.reset();
  }

  get tick() { return this.history.length - 1; }
  get now() { return this.history[this.tick]; }
  isInput(signal) { return this.kinds[signal] === INPUT || this.kinds[signal] === REAL_INPUT; }
  reset() { this.history = [Float64Array.from(this.init)]; }
  back() { if (this.tick > 0) this.history.pop(); }
  value(signal, tick) { return tick < 0 ? 0 : this.history[tick][signal]; }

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
    let sum = wide ? 0n : 0, vetoed = false;
    for (let k = first; k < end; k++) {
      const delay = delays[k];
      const value = delay === 0 ? newest[sources[k]] : delay > tick ? 0 : history[tick - delay][sources[k]];
      if (vetoes[k]) vetoed ||= value > 0;
      else sum += wide ? wide[2 + k - first] * BigInt(value) : weights[k] * value;
    }
    return {sum, vetoed, threshold: wide ? wide[1] : this.thresholds[cell], unit: wide ? wide[0] : this.units[cell]};
  }

  // Inputs keep their values.
  step() {
    if (this.history.length * (this.kinds.length + 16) > MOST_VALUES) throw new RangeError("the history is full");
    const tick = this.tick + 1, values = this.now.slice();
    for (const cell of this.turns(tick)) {
      if (this.isInput(cell)) continue;
      const {sum, vetoed, threshold} = this.add(cell, tick, values);
      const a = typeof sum === "bigint" ? (sum > threshold) - (sum < threshold) : sum - threshold;
      values[cell] = vetoed ? 0 : respond(this.kinds[cell], a, values[cell], this.factors[cell]);
      if (!vetoed && !(Number.isFinite(a) && Number.isFinite(values[cell]))) {
        throw new RangeError(`${this.names[cell]} overflows at tick ${tick}`);
      }
    }
    this.history.push(values);
  }

  // What a cell saw when it took its present value.
  explain(cell) {
    const tick = this.tick, seen = this.history[tick - 1].slice(), moved = new Set();
    for (const other of this.turns(tick)) {
      if (other === cell) break;
      seen[other] = this.now[other];
      moved.add(other);
    }
    const first = this.starts[cell], wide = this.wide.get(cell), terms = [];
    for (let k = first; k < this.starts[cell + 1]; k++) {
      const source = this.sources[k], when = tick - (this.delays[k] || (moved.has(source) ? 0 : 1));
      const weight = wide ? wide[2 + k - first] : this.weights[k];
      terms.push({source, when, weight, value: this.value(source, when), isVeto: this.vetoes[k] > 0});
    }
    return {...this.add(cell, tick, seen), terms};
  }

  get isSettled() {
    const isLike = old => old.every((value, k) => Math.abs(value - this.now[k]) <= 1e-7 * Math.abs(value));
    return this.tick >= this.reach && this.history.slice(-1 - this.reach, -1).every(isLike);
  }
}
