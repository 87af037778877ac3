// The waveform. Only the ticks in view are drawn, so a long run scrolls as easily as a short one.

const ROW_HEIGHT = 24, RULER_HEIGHT = 20, TICK_WIDTH = 32, LETTER_WIDTH = 7.2, WIDEST_SCROLL = 8e6;
const NARROWEST_TICK = 0.05; // more ticks in view would take too long to draw
const MOST_WAVES = 40, FEW_CELLS = 16, MOST_SEPARATE = 12, WIDEST_NUMBER = 64, MOST_LINES = 42;

// A row has a `name` and one of: `text(tick)`, `value(tick)`, or `signals`, which are drawn as a raster.
function waveRows({run, data, answer, chosen, hasChosen}) {
  const {names, kinds, stateAt} = run.simulation, value = (signal, tick) => run.simulation.value(signal, tick);
  const pictured = new Set([data.answer.tape?.[0], ...data.fields.filter(field => field.type === "picture").map(field => field.signals[0])]);
  const single = (signal, name = names[signal]) => [
    {name: answer.titles?.get(signal) ?? name, signal, value: tick => value(signal, tick)},
    ...kinds[signal].name === "integrate" ? [{name: `${names[signal]}.v`, signal, value: tick => value(stateAt[signal], tick)}] : []];

  function ofGroup({name, shape, signals, isBit}) {
    const isPicture = shape.length > 1 || pictured.has(signals[0]);
    const areApart = data.answer.type === "machine" || signals.some(signal => kinds[signal].name === "integrate");
    if (signals.length === 1) return single(signals[0], name);
    if (!isPicture && isBit && !areApart && signals.length <= WIDEST_NUMBER) return [{name, signal: signals[0], text: tick => String(numberOfBits(run.values(signals, tick)))}];
    if (!isPicture && signals.length <= MOST_SEPARATE) return signals.flatMap((signal, k) => single(signal, `${name}[${k}]`));
    return signals.length ? [{name, signal: signals[0], signals}] : [];
  }

  const categories = data.fields.filter(field => field.type === "category");
  const ofField = ({label, signals, words}) => words.length ? [{name: label, text: tick => words[run.values(signals, tick).indexOf(1)] ?? ""}] : single(signals[0]);
  const inputs = data.answer.symbols?.length ? [{name: "symbol", text: tick => letterAt(run, data.answer, tick), isEachTick: true}]
    : categories.length ? data.fields.filter(field => field.words).flatMap(ofField) : data.inputs.flatMap(ofGroup);
  const shown = new Set(data.outputs.map(group => String(group.signals)));
  const cells = data.cells.length <= FEW_CELLS && data.answer.type === "outputs" ? data.cells.filter(group => !shown.has(String(group.signals))) : [];
  const rows = [inputs, answer.curves ?? [], data.outputs.flatMap(ofGroup), cells.flatMap(ofGroup).map(row => ({...row, isInner: true}))]
    .flatMap(some => some.slice(0, MOST_WAVES));
  const isMissing = hasChosen && !rows.some(row => row.signal === chosen && row.value);
  return isMissing ? [...single(chosen).map(row => ({...row, isInner: true})), ...rows] : rows;
}

// Splits the ticks into stretches over which `read` gives one value: [first, end, value].
function stretches({first, end}, read, isEachTick) {
  const found = [];
  for (let tick = first; tick < end; tick++) {
    const value = read(tick);
    if (!isEachTick && found.at(-1)?.[2] === value) found.at(-1)[1]++;
    else found.push([tick, tick + 1, value]);
  }
  return found;
}

// The text in the middle of a stretch, if it fits.
function caption(text, from, to, y) {
  return text.length * LETTER_WIDTH + 2 <= to - from ? [element("text", {x: (from + to) / 2, y}, text)] : [];
}

function textShapes(row, span) {
  const {x} = span, found = stretches(span, row.text, row.isEachTick).filter(([, , text]) => text);
  const outline = ([first, end]) => {
    const [from, to] = [x(first), x(end)], slant = Math.min(3, (to - from) / 2);
    return `M${from} 12L${from + slant} 3H${to - slant}L${to} 12L${to - slant} 21H${from + slant}Z`;
  };
  const fitted = (text, room) => text.length <= room || room < 3 || /^\d+$/.test(text) ? text : `${text.slice(0, room - 1)}…`;
  return [element("path", {class: "bus", d: found.map(outline).join("")}), ...found.flatMap(([first, end, text]) => {
    const from = Math.max(x(first), span.left), to = Math.min(x(end), span.right);
    // The last value may not fit in its few ticks, but there is room after them.
    if (end === span.end && to + text.length * LETTER_WIDTH + 4 < span.right && text.length * LETTER_WIDTH + 2 > to - from) return [element("text", {class: "name", x: to + 4, y: 16}, text)];
    return caption(fitted(text, Math.floor((to - from - 2) / LETTER_WIDTH)), from, to, 16);
  })];
}

const stairs = (found, x, y) => found.map(([first, end, value], k) => `${k ? "V" : `M${x(first)} `}${y(value)}H${x(end)}`).join("");

// Values above 0 are filled in one colour, and values below 0 in another.
function levelShapes(row, span) {
  const {x} = span, found = stretches(span, row.value);
  const low = found.reduce((least, [, , value]) => Math.min(least, value), 0), high = found.reduce((most, [, , value]) => Math.max(most, value), 1);
  const y = value => 21 - 18 * (value - low) / (high - low);
  const area = sign => found.filter(([, , value]) => Math.sign(value) === sign).map(([first, end, value]) => `M${x(first)} ${y(0)}V${y(value)}H${x(end)}V${y(0)}Z`).join("");
  return [
    element("path", {class: "positive", d: area(1)}), element("path", {class: "negative", d: area(-1)}),
    element("path", {class: "level", d: stairs(found, x, y)})];
}

// A curve that uses the row's whole height, so that a small fall can be seen.
function curveShapes(row, span) {
  const found = stretches(span, row.value), [low, high] = [Math.min, Math.max].map(pick => found.reduce((end, [, , value]) => pick(end, value), found[0]?.[2]));
  const y = value => 2 * ROW_HEIGHT - 5 - (2 * ROW_HEIGHT - 10) * (high > low ? (value - low) / (high - low) : 0.5);
  return [element("path", {class: "curve", d: stairs(found, span.x, y)})];
}

// A line for each signal. Many signals share a line, which shows the sign that is more common.
function rasterShapes({signals}, span, run) {
  const lines = Math.min(signals.length, MOST_LINES), height = (2 * ROW_HEIGHT - 6) / lines, stride = Math.ceil(2 / span.width), paths = {1: "", "-1": ""};
  for (let line = 0; line < lines; line++) {
    const some = signals.slice(Math.floor(line * signals.length / lines), Math.floor((line + 1) * signals.length / lines));
    let last; // narrow ticks repeat the one before
    const read = tick => last = tick % stride && tick > span.first ? last : Math.sign(some.reduce((sum, signal) => sum + Math.sign(run.simulation.value(signal, tick)), 0));
    for (const [first, end, sign] of stretches(span, read)) {
      if (sign) paths[sign] += `M${span.x(first)} ${3 + line * height}H${span.x(end)}v${height}H${span.x(first)}Z`;
    }
  }
  return [element("path", {class: "raster positive", d: paths[1]}), element("path", {class: "negative", d: paths[-1]})];
}

function waveformPanel(page) {
  const {run, data, choose} = page, holder = byId("waves"), sheet = byId("sheet");
  let zoom = data.answer.type === "machine" ? 2 * TICK_WIDTH : TICK_WIDTH, shownTick = null, span, rows, tops; // a zoom of null fits the whole run

  const heightOf = row => row.signals || row.isCurve ? 2 * ROW_HEIGHT : ROW_HEIGHT;
  const valueText = row => row.text ? row.text(run.tick) : row.value ? rounded(row.value(run.tick), 4) : "";

  function nameShapes(row, left) {
    const cut = (text, room) => text.length > room ? `${text.slice(0, room - 1)}…` : text, room = Math.floor((left - 16) / LETTER_WIDTH);
    const name = row.name.length > room - 3 ? `…${row.name.slice(4 - room)}` : row.name;
    return [
      element("text", {class: `name${row.isInner ? " inner" : ""}`, x: 6, y: 16}, name),
      element("text", {class: "value", x: left - 6, y: 16}, cut(valueText(row), room - name.length - 1))];
  }

  function rulerShapes({first, end, x, width}) {
    const least = (String(end).length + 1) * LETTER_WIDTH / width;
    const every = [1, 2, 5, 10].map(k => k * 10 ** Math.max(0, Math.floor(Math.log10(least)))).find(k => k >= least);
    const ticks = range(Math.ceil((end - first) / every) + 1).map(k => first - first % every + k * every).filter(tick => tick < end);
    return [ticks, ticks.map(tick => element("text", {x: x(tick + 0.5), y: 14}, String(tick)))];
  }

  function show() {
    rows = waveRows(page);
    tops = rows.reduce((all, row) => [...all, all.at(-1) + heightOf(row)], [RULER_HEIGHT]);
    const right = holder.clientWidth, height = tops.at(-1), {oldest} = run, count = run.end + 1 - oldest;
    const left = Math.min(right * 0.4, 16 + LETTER_WIDTH * (11 + Math.max(3, ...rows.map(row => row.name.length))));
    const width = clamp(zoom ?? Math.min(2 * TICK_WIDTH, (right - left - 1) / count), NARROWEST_TICK, WIDEST_SCROLL / count);
    Object.assign(sheet.style, {width: `${left + count * width}px`, height: `${height}px`});
    // The shown tick is brought into view when it moves, but the reader may scroll away from it.
    if (shownTick !== run.tick) holder.scrollLeft = clamp(holder.scrollLeft, left + (run.tick + 1 - oldest) * width - right, (run.tick - oldest) * width);
    shownTick = run.tick;
    const offset = holder.scrollLeft, x = tick => +(left + (tick - oldest) * width - offset).toFixed(1);
    span = {left, right, width, x, first: oldest + Math.max(0, Math.floor(offset / width)), end: oldest + Math.min(count, Math.ceil((offset + right - left) / width))};
    byId("forgotten").textContent = oldest && span.first === oldest ? `The ticks before ${oldest.toLocaleString("en")} are forgotten. Press « to run them again.` : "";

    const [ticks, numbers] = rulerShapes(span), top = holder.scrollTop;
    const placed = (shapes, k, attributes) => element("g", {transform: `translate(0 ${tops[k]})`, ...attributes}, ...shapes);
    const cursor = (y, height) => element("rect", {class: "now", x: x(run.tick), y, width: Math.max(width, 2), height});
    sheet.replaceChildren(element("svg", {width: right, height, role: "img", "aria-label": "Waveform"},
      cursor(0, height),
      element("path", {class: "rule", d: ticks.map(tick => `M${x(tick)} 0V${height}`).join("")}),
      ...rows.map((row, k) => placed((row.text ? textShapes : row.isCurve ? curveShapes : row.value ? levelShapes : rasterShapes)(row, span, run), k, {"data-row": row.name})),
      element("rect", {class: "future", x: x(run.tick + 1), width: Math.max(0, right - x(run.tick + 1)), height}),
      element("rect", {class: "paper", y: top, width: right, height: RULER_HEIGHT}), cursor(top, RULER_HEIGHT),
      element("g", {class: "ruler", transform: `translate(0 ${top})`}, ...numbers),
      element("rect", {class: "paper", width: left, height}),
      ...rows.map((row, k) => placed(nameShapes(row, left), k)),
      element("rect", {class: "paper", y: top, width: left, height: RULER_HEIGHT}),
      element("text", {class: "name inner", x: 6, y: top + 14}, "tick")));
  }

  // The drawing is replaced at every tick, so the click is taken by the element around it.
  sheet.onclick = event => act(() => {
    const box = holder.getBoundingClientRect(), across = event.clientX - box.left, down = event.clientY - box.top + holder.scrollTop;
    const signal = rows[tops.findLastIndex(top => top <= down)]?.signal;
    if (across < span.left) return signal === undefined || choose(signal);
    page.pause();
    run.goTo(Math.min(run.end, run.oldest + Math.floor((across - span.left + holder.scrollLeft) / span.width)));
  });
  holder.onscroll = show;
  const zoomTo = value => [zoom, shownTick] = [value, null];
  zoomControls(byId("waveform"), holder, factor => zoomTo(Math.min(span.width * factor, 8 * TICK_WIDTH)), () => zoomTo(null));
  return show;
}
