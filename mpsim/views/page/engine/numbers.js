// Reads and writes numbers. An exact number is a pair of BigInts: a numerator and a denominator.

const range = count => Array.from({length: count}, (_, k) => k);

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}

// A number of units as the nearest float. BigInts are divided first, as they may not fit in one.
function ratio(count, unit) {
  if (typeof count !== "bigint") return count / unit;
  const bits = n => n.toString(2).length, shift = Math.max(0, 66 + bits(unit) - bits(count));
  const shifted = count << BigInt(shift), inexact = shifted % unit ? (count < 0n ? -1n : 1n) : 0n;
  return Number(2n * (shifted / unit) + inexact) / 2 ** (shift + 1 >> 1) / 2 ** (shift + 2 >> 1);
}

// What the reader typed cannot be used. The message is shown beside the field.
class InputError extends Error {}

// Reads `-2`, `0.25`, `1e-3` or `1/3` exactly.
function parseExact(text) {
  const decimal = part => {
    const found = /^([-+]?)(?=\.?\d)(\d*)\.?(\d*)(?:e([-+]?\d{1,3}))?$/i.exec(part.trim().replace("−", "-"));
    if (!found) throw new InputError(text.includes(",") ? "Write decimals with a point." : "Type a number, such as 2, -0.5 or 1/3.");
    const [, sign, whole, fraction, exponent = 0] = found, shift = exponent - fraction.length;
    return [BigInt(sign + whole + fraction) * 10n ** BigInt(Math.max(shift, 0)), 10n ** BigInt(Math.max(-shift, 0))];
  };
  const [top, ...bottom] = text.split("/"), [a, b] = decimal(top), [c, d] = decimal(bottom.length ? bottom.join("/") : "1");
  if (c === 0n) throw new InputError("This divides by zero.");
  const divisor = gcd(a * d, b * c) * (c < 0n ? -1n : 1n), number = [a * d / divisor, b * c / divisor];
  if (!Number.isFinite(ratio(...number))) throw new InputError("This number is too large.");
  return number;
}

// Reads `12`, `0b1100` or `0xc` as bits, the lowest first.
function parseBits(text, size) {
  const digits = text.trim(), most = 2n ** BigInt(size) - 1n;
  if (/^0\d+$/.test(digits)) throw new InputError(`Write 0b${digits} for binary, or leave out the first 0.`);
  if (!/^(\d+|0b[01]+|0x[\da-f]+)$/i.test(digits) || BigInt(digits) > most) {
    throw new InputError(`Type a whole number from 0 to ${size > 32 ? `2^${size} - 1` : most}.`);
  }
  return range(size).map(k => Number(BigInt(digits) >> BigInt(k) & 1n));
}

const numberOfBits = bits => BigInt(`0b0${bits.map(bit => bit > 0 ? 1 : 0).reverse().join("")}`);

// Rounds to some significant digits, but never rounds away a digit before the point.
function rounded(value, digits = 6) {
  const size = Math.abs(value);
  return String(size >= 10 ** digits && size < 1e15 ? Math.round(value) : +value.toPrecision(digits));
}

// A whole number of units, as a decimal if it has one, and otherwise as a ratio.
function exactText(count, unit) {
  const divisor = gcd(BigInt(count), BigInt(unit)), top = BigInt(count) / divisor, bottom = BigInt(unit) / divisor;
  const places = range(30).find(k => 10n ** BigInt(k) % bottom === 0n);
  if (places === undefined) return `${top}/${bottom}`;
  const digits = String((top < 0n ? -top : top) * 10n ** BigInt(places) / bottom).padStart(places + 1, "0");
  return (top < 0n ? "-" : "") + (places ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits);
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function listed(names, most = 6) {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}
