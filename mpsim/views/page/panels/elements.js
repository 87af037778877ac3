// Builds elements. Names reach the page only as text nodes and attribute values.

const SVG_TAGS = ["svg", "g", "path", "rect", "text"];

const byId = id => document.getElementById(id);

// An attribute that is a function handles an event.
function element(tag, attributes = {}, ...children) {
  const made = SVG_TAGS.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made[name] = value;
    else made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

const button = (text, change, attributes = {}) => element("button", {onclick: () => act(change), ...attributes}, text);

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// A text field that takes effect while it is typed in. `apply` throws an InputError for bad text,
// and then the value from before the typing holds. `done` is called when the typing has ended.
function textField(attributes, read, apply, done = () => {}) {
  const input = element("input", {autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes});
  const error = element("span", {class: "error", role: "alert"});
  let before = null; // not null while the reader types

  const complain = message => {
    error.textContent = message;
    input.setAttribute("aria-invalid", message !== "");
  };
  input.onfocus = () => { show(); input.select(); };
  input.oninput = () => act(() => {
    before ??= read();
    try {
      apply(input.value);
      complain("");
    } catch (problem) {
      if (!(problem instanceof InputError)) throw problem;
      if (read() !== before) apply(before);
      complain(problem.message);
    }
  });
  input.onblur = () => {
    const hasTyped = before !== null;
    before = null;
    if (hasTyped && !error.textContent) act(done);
    else show();
  };
  input.onkeydown = event => {
    if (event.key === "Escape" || event.key === "Enter" && !error.textContent) input.blur();
  };

  // Bad text stays in view, with its message, until the value changes in another way.
  let shown;
  const show = () => {
    const text = read();
    if (before === null && (text !== shown || !error.textContent)) {
      // A long decimal would be cut off, perhaps with its exponent, so it is whole only for editing.
      const isLong = "number" in input.dataset && /\.\d{9}/.test(text) && document.activeElement !== input;
      const fitting = isLong ? `≈${rounded(+text, 4)}` : text;
      if (input.value !== fitting) input.value = fitting;
      complain("");
    }
    shown = text;
  };
  return {input, error, show};
}

const MOST_BARS = 12;

// A bar for each label. Of many, only the highest are shown.
function bars(labels, values) {
  const order = range(values.length).sort((a, b) => values[b] - values[a]), top = values[order[0]];
  const shown = order.slice(0, MOST_BARS).sort((a, b) => a - b);
  const low = Math.min(0, ...shown.map(k => values[k])), high = Math.max(1, top);
  return element("div", {class: "bars"}, ...shown.map(k => element("div", {class: values[k] === top ? "leader" : ""},
    element("span", {}, labels[k]),
    element("i", {style: `--share: ${100 * (values[k] - low) / (high - low)}%`}),
    element("small", {}, rounded(values[k], 3)))));
}
