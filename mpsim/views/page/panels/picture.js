// An array as a picture of squares, on which the reader may draw.

const MOST_THUMBNAILS = 60, NOISE_SHARE = 0.1;

function paintSquares(canvas, {columns, low}, values, size) {
  const pen = canvas.getContext("2d"), gap = size >= 12 ? 1 : 0;
  [canvas.width, canvas.height] = [size * columns, size * Math.ceil(values.length / columns)];
  values.forEach((value, k) => {
    pen.fillStyle = `hsl(215 25% ${100 - 84 * (clamp(value, low, 1) - low) / (1 - low)}%)`;
    pen.fillRect(k % columns * size + gap, Math.floor(k / columns) * size + gap, size - 2 * gap, size - 2 * gap);
  });
  return pen;
}

// `draws` is "start" if drawing sets the cells `start` at tick 0, and "inputs" if it sets inputs.
function pictureField(field, page) {
  const {label, signals, columns, low, draws, start = signals, atStart, isProbe} = field, {run, answer, entered} = page;
  const rows = Math.ceil(signals.length / columns), size = Math.ceil(560 / Math.max(rows, columns));
  const canvas = element("canvas", {"aria-label": label, style: `--ratio: ${columns / rows}; --columns: ${columns}`});
  const shown = () => run.tick === 0 || atStart ? run.values(start, 0) : run.values(signals);
  let cursor = 0;

  // The new picture is the one in view, with each square passed through `change`.
  function redraw(change) {
    const values = shown().map((value, k) => change(value > 0 ? 1 : low, k));
    if (draws === "start" || atStart) page.pause();
    if (draws === "start") return run.draw(start, values);
    if (atStart) run.restart();
    run.enter(signals, values);
  }

  const opposite = value => value > 0 ? low : 1;
  const paint = (squares, ink) => act(() => redraw((value, k) => squares.includes(k) ? ink : value));
  const load = pattern => redraw((_, k) => pattern[k] > 0 ? 1 : low);

  function addNoise() {
    const free = range(signals.length).filter(k => !run.simulation.stuck.has(start[k]));
    const order = free.map(k => [Math.random(), k]).sort((a, b) => a[0] - b[0]);
    const flipped = new Set(order.slice(0, Math.max(1, Math.round(NOISE_SHARE * signals.length))).map(([, k]) => k));
    redraw((value, k) => flipped.has(k) ? opposite(value) : value);
  }

  function listen() {
    let ink = null; // not null during a stroke
    canvas.onpointerdown = canvas.onpointermove = event => {
      const box = canvas.getBoundingClientRect(), part = (offset, length, count) => clamp(Math.floor(offset / length * count), 0, count - 1);
      const row = part(event.clientY - box.top, box.height, rows), column = part(event.clientX - box.left, box.width, columns);
      if (event.type === "pointerdown") {
        cursor = row * columns + column;
        ink = opposite(shown()[cursor]);
        canvas.setPointerCapture(event.pointerId);
      } else if (ink === null || cursor === row * columns + column) return;
      // A quick stroke skips squares, so the line from the last one is filled in.
      const [down, across] = [Math.floor(cursor / columns) - row, cursor % columns - column];
      const length = Math.max(Math.abs(down), Math.abs(across), 1);
      cursor = row * columns + column;
      paint(range(length).map(k => cursor + Math.round(down * k / length) * columns + Math.round(across * k / length)), ink);
    };
    canvas.onpointerup = canvas.onpointercancel = () => { ink = null; act(entered); };
    // After a click the arrows must still move through time, so only the Tab key gives the focus.
    canvas.onmousedown = event => { event.preventDefault(); document.activeElement.blur(); };
    canvas.tabIndex = 0;
    canvas.onfocus = canvas.onblur = show;
    canvas.onkeydown = event => {
      const move = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns}[event.key];
      if (move) cursor = (cursor + move + signals.length) % signals.length;
      else if (["Enter", " "].includes(event.key)) act(() => { paint([cursor], opposite(shown()[cursor])); entered(); });
      else return;
      show();
      event.preventDefault();
      event.stopPropagation();
    };
  }

  function show() {
    const pen = paintSquares(canvas, field, shown(), size);
    const outline = (k, strokeStyle) => {
      Object.assign(pen, {strokeStyle, lineWidth: size / 8});
      pen.strokeRect((k % columns + 1 / 16) * size, (Math.floor(k / columns) + 1 / 16) * size, size * 7 / 8, size * 7 / 8);
    };
    start.forEach((signal, k) => run.simulation.stuck.has(signal) && outline(k, "#dc2626"));
    if (document.activeElement === canvas) outline(cursor, "#2563eb");
  }

  function thumbnail(pattern, k) {
    const name = page.data.answer.labels[k], small = element("canvas");
    paintSquares(small, {columns, low: -1}, pattern, Math.min(8, Math.ceil(64 / Math.max(rows, columns))));
    return element("button", {"aria-label": `Load ${name}`, onclick: () => act(() => load(pattern))}, small, name);
  }

  const node = element("figure", {class: draws ? "drawable" : ""}, canvas);
  if (!draws) node.append(element("figcaption", {}, label));
  else {
    listen();
    const tool = (text, change) => button(text, () => { change(); entered(); });
    node.append(element("figcaption", {}, element("b", {}, label), "Draw on it.",
      tool("Add 10% noise", addNoise), tool("Clear", () => redraw(() => low))));
    const patterns = isProbe ? answer.patterns : [];
    if (patterns.length) node.append(element("div", {class: "patterns", role: "group", "aria-label": "Stored patterns"}, ...patterns.slice(0, MOST_THUMBNAILS).map(thumbnail)));
    // A grey picture of zeros is no probe, so the page opens with a stored pattern or a white one.
    const isBlank = run.free(start, shown()).every(([, value]) => value === 0) && !run.preset.signals.length;
    if (isBlank && patterns.length) load(patterns[0]);
    else if (isBlank && low && draws === "inputs") redraw(() => low);
  }
  return {node, show};
}
