// Numbers as text, as report/blocks.py writes them.

const WITH_COMMAS = new Intl.NumberFormat("en-US");

/** @param {number} value */
export function whole(value) {
  return WITH_COMMAS.format(value);
}

/** @param {number} value */
export function figure(value) {
  if (Number.isNaN(value)) return "-";
  if (value === Infinity) return "infinite";
  const decimals = value < 100 ? 3 : value < 10_000 ? 1 : 0;
  // Python takes an exact half to the even digit, and toFixed takes it up.
  const isHalf = (value * 2 ** (decimals + 1)) % 2 === 1;
  const scale = 10 ** decimals;
  return (isHalf ? (2 * Math.round((value * scale) / 2)) / scale : value).toFixed(decimals);
}

/**
 * With enough digits to tell scores near 1 apart.
 * @param {number} score
 */
export function scoreText(score) {
  const nines = score > 0.99 && score < 1 ? Math.floor(-Math.log10(1 - score)) : 0;
  return thresholdText(Number(score.toPrecision(Math.min(17, 3 + nines))));
}

/**
 * A distance or a coordinate, in whatever unit: to a tenth, or else to three digits.
 * @param {number} length
 */
export function lengthText(length) {
  return String(Number(Math.abs(length) < 10 ? length.toPrecision(3) : length.toFixed(1)));
}

/**
 * Every digit, since it is there to be copied.
 * @param {number} threshold
 */
export function thresholdText(threshold) {
  return threshold !== 0 && Math.abs(threshold) < 1e-4 ? threshold.toExponential() : String(threshold);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  const ending = count === 1 ? "" : /[xs]$/.test(noun) ? "es" : "s";
  return `${whole(count)} ${noun}${ending}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
