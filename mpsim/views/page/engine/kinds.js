// The rule of each kind of cell, as in circuit/kinds.py. A page refuses a kind that is missing here.
// Python finds the kinds by their lines: two spaces, the name, and a colon.

const RULES = {
  step: a => a >= 0 ? 1 : 0,
  sign: a => a >= 0 ? 1 : -1,
  spin: (a, y) => a > 0 ? 1 : a < 0 ? -1 : y,
  linear: a => a,
  ramp: (a, y, cell) => Math.min(Math.max(a / cell.scale, 0), 1),
  sigmoid: a => 1 / (1 + Math.exp(-a)),
  bipolar: a => Math.tanh(a / 2),
  bistable: (a, y, cell) => y + cell.dt * (y - y * y * y + a),
  // This one is given its sum, and what its fibers carry. The numbers of an exact cell are BigInts.
  integrate: (sum, {isReached, vetoed}, cell) => {
    if (cell.rest > 0) { cell.rest--; return 0; }
    if (vetoed) return 0;
    const kept = typeof cell.v === "bigint" ? (1n - cell.leak) * cell.v : (1 - cell.leak) * cell.v;
    const u = kept + cell.bias + sum, floored = v => v < cell.floor ? cell.floor : v;
    if (!(cell.strict ? u > cell.threshold : u >= cell.threshold) || cell.prompted && !isReached) {
      cell.v = floored(u);
      return 0;
    }
    cell.v = cell.subtract ? floored(u - cell.threshold) : cell.reset;
    cell.rest = cell.refractory;
    return 1;
  },
};

