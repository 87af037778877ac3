// The diagram: it lights up what fires, opens parts, and zooms.

const LARGEST_FIT = 1.7, SMALLEST_FIT = 0.65, READABLE = 1, ZOOM_STEP = 1.4;

function diagramPanel(page) {
  const {run, data, answer, choose} = page, {views, pictures} = data.drawings, holder = byId("drawing");
  if (!views.length) {
    holder.append(element("p", {}, "This circuit has no diagram: it is too large, or Graphviz is missing."));
    byId("diagram").classList.add("empty");
    return () => {};
  }
  const viewOf = path => views.findIndex(other => JSON.stringify(other.path) === JSON.stringify(path));
  const gridStarts = new Set([...data.inputs, ...data.cells].filter(group => group.shape.length > 1).map(group => group.signals[0]));
  const find = id => svg.getElementById(id);
  let view, svg, marks, showEdits, zoom; // `zoom` is a function, because the panel may change its size

  function open(number) {
    view = views[number];
    holder.innerHTML = pictures[view.picture]; // Graphviz has escaped the names
    svg = holder.firstChild;
    zoom = firstScale;
    resize();
    holder.scrollTo(0, 0);
    byId("view").value = number;
    byId("up").hidden = !view.path?.length;
    marks = Object.entries(view.nodes ?? {}).filter(([id, signals]) => signals.length && find(id)).map(([id, signals]) => prepare(find(id), signals, view.parts[id]));
    showEdits = view.isStates || editedNumbers(run, svg, view, data.drawings.unit);
  }

  // Makes a box clickable, and gives it a place for a note such as its value.
  function prepare(node, signals, part) {
    const {simulation} = run, [first] = signals, inside = part ? viewOf(part) : -1;
    const isSwitch = signals.length === 1 && simulation.isInput(first) && simulation.kinds[first].isBit;
    const press = () => act(() => inside >= 0 ? open(inside) : isSwitch ? pressInput(page, first) : choose(first));
    const box = node.getBBox(), note = element("text", {class: "note", x: box.x + box.width / 2, y: box.y + box.height + 10});
    const caption = inside >= 0 ? `Open ${part.join(".")}` : simulation.names[first];
    for (const [key, value] of Object.entries({tabindex: 0, role: "button", "aria-label": caption})) node.setAttribute(key, value);
    node.onclick = press;
    node.onkeydown = event => { if (["Enter", " "].includes(event.key)) { event.preventDefault(); press(); } };
    node.prepend(element("rect", {class: "target", x: box.x, y: box.y, width: box.width, height: box.height, rx: 4}));
    svg.firstElementChild.append(note);
    // Other boxes with several signals, such as all the cells of one tick, are no arrays.
    const name = node.querySelector("text"), size = `[${signals.length}]`;
    const isNumber = !part && data.answer.type === "outputs" && signals.length > 1 && signals.length <= 32 && name?.textContent.endsWith(size)
      && !gridStarts.has(first) && signals.every(signal => simulation.kinds[signal].isBit);
    // Beside a value, the size in `total[4]` would look like another value.
    if (isNumber) name.textContent = name.textContent.slice(0, -size.length);
    return {node, signals, part, isNumber, note, isCell: Boolean(thresholdText(node)), stuck: signals.filter(signal => simulation.stuck.has(signal)).length};
  }

  function noteText({signals, part, isNumber, stuck, isCell}, values) {
    const {kinds, names, stateAt} = run.simulation, [first] = signals, words = [];
    if (!part && signals.length === 1) {
      const title = answer.titles?.get(first);
      if (!kinds[first].isBit) words.push((title && title !== names[first] ? `${title.slice(0, 12)}: ` : "") + rounded(values[0], 3));
      if (kinds[first].name === "integrate") words.push(`v = ${rounded(run.now[stateAt[first]], 3)}`);
    } else if (isNumber) words.push(`= ${numberOfBits(values)}`);
    if (stuck) words.push(signals.length > 1 ? `${stuck} stuck` : "stuck");
    // The box of an output's name has the signal of its cell, but no threshold.
    const edits = isCell || signals.length > 1 ? [...run.edits.values()].filter(edit => signals.includes(edit.cell)) : [];
    if (edits.length) words.push("changed");
    return [words.join(", "), stuck > 0 || edits.length > 0];
  }

  function showCircuit() {
    showEdits();
    for (const mark of marks) {
      const {node, signals, note} = mark, values = run.values(signals), isOn = values.some(value => value > 0);
      const [text, isWarning] = noteText(mark, values);
      node.classList.toggle("on", isOn);
      node.classList.toggle("negative", !isOn && values.some(value => value < 0));
      node.classList.toggle("chosen", signals.includes(page.chosen));
      node.classList.toggle("stuck", mark.stuck > 0);
      note.textContent = text;
      note.classList.toggle("warning", isWarning);
    }
    for (const [id, [sources, ages]] of Object.entries(view.edges)) {
      find(id)?.classList.toggle("on", sources.some((source, k) => run.simulation.value(source, run.tick - ages[k]) > 0));
    }
  }

  function showStates() {
    for (const node of svg.querySelectorAll(".on, .halted")) node.classList.remove("on", "halted");
    const now = answer.statesAt(run.tick), before = run.tick ? answer.statesAt(run.tick - 1) : [];
    const ids = [...now.map(k => `state${k}`), ...now.length ? [] : ["halt"]];
    // Among several states, the cells do not tell which arrow led to which.
    if (before.length === 1) ids.push(...now.map(k => `move${before[0]}_${k}`));
    for (const id of ids) find(id)?.classList.add("on");
    const alive = answer.lastAlive(run.tick);
    if (!now.length && alive >= run.oldest) for (const k of answer.statesAt(alive)) find(`state${k}`)?.classList.add("halted");
  }

  // Scroll bars have their room, whether they are shown or not.
  const fitWidth = () => (holder.offsetWidth - 20) / svg.viewBox.baseVal.width;
  const fit = () => Math.min(LARGEST_FIT, fitWidth(), (holder.offsetHeight - 28) / svg.viewBox.baseVal.height);
  // A tall diagram opens at a size that can be read, and is scrolled.
  const firstScale = () => fit() < SMALLEST_FIT ? Math.min(READABLE, fitWidth()) : fit();

  function resize() {
    const {width, height} = svg.viewBox.baseVal, factor = Math.max(zoom(), 0.01);
    Object.assign(svg.style, {width: `${width * factor}px`, height: `${height * factor}px`});
    holder.style.setProperty("--ratio", height / width);
    byId("clipped").hidden = factor <= fit();
  }

  // The point in the middle stays there.
  function zoomBy(factor) {
    const x = (holder.scrollLeft + holder.clientWidth / 2) / holder.scrollWidth, y = (holder.scrollTop + holder.clientHeight / 2) / holder.scrollHeight;
    const scale = clamp(zoom() * factor, 0.02, 8);
    zoom = () => scale;
    resize();
    holder.scrollTo(x * holder.scrollWidth - holder.clientWidth / 2, y * holder.scrollHeight - holder.clientHeight / 2);
  }

  const title = ({isStates, path, definition}) => isStates ? "States" : path.length ? `${path.join(".")} (${definition})` : views[0].isStates ? "Net" : "Whole circuit";
  byId("view").append(...views.map((one, k) => element("option", {value: k}, title(one))));
  byId("view").hidden = views.length < 2;
  byId("view").onchange = () => act(() => open(+byId("view").value));
  byId("up").onclick = () => act(() => open(Math.max(0, viewOf(view.path.slice(0, -1)))));
  zoomControls(byId("diagram"), holder, zoomBy, () => { zoom = fit; resize(); });
  holder.onpointermove = event => { if (event.pointerType === "mouse" && event.buttons) holder.scrollBy(-event.movementX, -event.movementY); };
  open(0);
  return () => {
    resize();
    if (view.isStates) showStates();
    else showCircuit();
  };
}

// A pinch on a touchpad arrives as a wheel event with the Ctrl key.
function zoomControls(panel, holder, zoomBy, fit) {
  panel.querySelector(".bar").append(element("div", {class: "zoom"},
    button("−", () => zoomBy(1 / ZOOM_STEP), {"aria-label": "Zoom out"}),
    button("Fit", fit),
    button("+", () => zoomBy(ZOOM_STEP), {"aria-label": "Zoom in"})));
  holder.addEventListener("wheel", event => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    act(() => zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 50, -1, 1)));
  }, {passive: false});
}
