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
};

