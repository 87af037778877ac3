// The draws of `temperature` and `error`, as in engines/shared/draws.py. A page is stream 0.

function mix(x) {
  x = Math.imul(x ^ x >>> 16, 0x85ebca6b);
  x = Math.imul(x ^ x >>> 13, 0xc2b2ae35);
  return (x ^ x >>> 16) >>> 0;
}

function happens(chance, firstKey, secondKey, tick) {
  return mix(mix(firstKey ^ mix(tick)) + secondKey) >>> 1 < Math.floor(chance * 2 ** 31 + .5);
}

function logistic(x) {
  const y = Math.min(Math.abs(x), 24) / 64;
  const highTerms = 1 / 24 + y * (1 / 120 + y * (1 / 720 + y * (1 / 5040 + y * (1 / 40320))));
  let power = 1 + y * (1 + y * (1 / 2 + y * (1 / 6 + y * highTerms)));
  for (let k = 0; k < 6; k++) power *= power;
  return x >= 0 ? 1 - 1 / (1 + power) : 1 / (1 + power);
}

