// The diagram: it lights up what fires, opens parts, and zooms.

const LARGEST_FIT = 1.7, ZOOM_STEP = 1.4;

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
  let view, svg, marks, zoom = null; // a zoom of null fits the diagram into its panel

  function open(number) {
    view = views[number];
    holder.innerHTML = pictures[view.picture]; // Graphviz has escaped the names
    svg = holder.firstChild;
    zoom = null;
    resize();
    byId("view").value = number;
    byId("up").hidden = !view.path?.length;
    marks = Object.entries(view.nodes ?? {}).filter(([id, signals]) => signals.length && find(id)).map(([id, signals]) => prepare(find(id), signals, view.parts[id]));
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
    const threshold = signals.length === 1 && [...node.querySelectorAll("text")].findLast(text => /^[≥θ] /.test(text.textContent));
    const isNumber = !part && data.answer.type === "outputs" && signals.length > 1 && signals.length <= 32
      && !gridStarts.has(first) && signals.every(signal => simulation.kinds[signal].isBit);
    // Beside a value, the size in `total[4]` would look like another value.
    const name = node.querySelector("text");
    if (isNumber && name) name.textContent = name.textContent.replace(new RegExp(`\\[${signals.length}\\]$`), "");
    return {node, signals, part, isNumber, note, threshold, declared: threshold?.textContent, stuck: signals.filter(signal => simulation.stuck.has(signal)).length};
  }

  function noteText({signals, part, isNumber, stuck, threshold}, values) {
    const {kinds, names, stateAt} = run.simulation, [first] = signals, words = [];
    if (!part && signals.length === 1) {
      const title = answer.titles?.get(first);
      if (!kinds[first].isBit) words.push((title && title !== names[first] ? `${title.slice(0, 12)}: ` : "") + rounded(values[0], 3));
      if (kinds[first].name === "integrate") words.push(`v = ${rounded(run.now[stateAt[first]], 3)}`);
    } else if (isNumber) words.push(`= ${numberOfBits(values)}`);
    if (stuck) words.push(signals.length > 1 ? `${stuck} stuck` : "stuck");
    // The box of an output's name has the signal of its cell, but no threshold.
    const edits = threshold || signals.length > 1 ? [...run.edits.values()].filter(edit => signals.includes(edit.cell)) : [];
    if (edits.length) words.push("changed");
    return [words.join(", "), stuck > 0 || edits.length > 0];
  }

  function showCircuit() {
    for (const mark of marks) {
      const {node, signals, note} = mark, values = run.values(signals), isOn = values.some(value => value > 0);
      const [text, isWarning] = noteText(mark, values);
      node.classList.toggle("on", isOn);
      node.classList.toggle("negative", !isOn && values.some(value => value < 0));
      node.classList.toggle("chosen", signals.includes(page.chosen));
      node.classList.toggle("stuck", mark.stuck > 0);
      if (mark.threshold) mark.threshold.textContent = run.isEdited(signals[0], null) ? `${mark.declared[0]} ${run.numberText(signals[0], null)}` : mark.declared;
      note.textContent = text;
      note.classList.toggle("warning", isWarning);
    }
    for (const [id, [sources, ages]] of Object.entries(view.edges)) {
      find(id)?.classList.toggle("on", sources.some((source, k) => run.simulation.value(source, run.tick - ages[k]) > 0));
    }
  }

  function showStates() {
    for (const node of svg.querySelectorAll(".on")) node.classList.remove("on");
    const now = answer.statesAt(run.tick), before = run.tick ? answer.statesAt(run.tick - 1) : [];
    const ids = [...now.map(k => `state${k}`), ...now.length ? [] : ["halt"]];
    // Among several states, the cells do not tell which arrow led to which.
    if (before.length === 1) ids.push(...now.map(k => `move${before[0]}_${k}`));
    for (const id of ids) find(id)?.classList.add("on");
  }

  function scale() {
    const {width, height} = svg.viewBox.baseVal;
    return zoom ?? Math.min(LARGEST_FIT, (holder.clientWidth - 16) / width, (holder.clientHeight - 28) / height);
  }

  function resize() {
    const {width, height} = svg.viewBox.baseVal, factor = Math.max(scale(), 0.01);
    Object.assign(svg.style, {width: `${width * factor}px`, height: `${height * factor}px`});
    holder.style.setProperty("--ratio", height / width);
  }

  // The point in the middle stays there.
  function zoomBy(factor) {
    const x = (holder.scrollLeft + holder.clientWidth / 2) / holder.scrollWidth, y = (holder.scrollTop + holder.clientHeight / 2) / holder.scrollHeight;
    zoom = clamp(scale() * factor, 0.02, 8);
    resize();
    holder.scrollTo(x * holder.scrollWidth - holder.clientWidth / 2, y * holder.scrollHeight - holder.clientHeight / 2);
  }

  const title = ({isStates, path, definition}) => isStates ? "States" : path.length ? `${path.join(".")} (${definition})` : views[0].isStates ? "Net" : "Whole circuit";
  byId("view").append(...views.map((one, k) => element("option", {value: k}, title(one))));
  byId("view").hidden = views.length < 2;
  byId("view").onchange = () => act(() => open(+byId("view").value));
  byId("up").onclick = () => act(() => open(Math.max(0, viewOf(view.path.slice(0, -1)))));
  zoomControls(byId("diagram"), holder, zoomBy, () => { zoom = null; resize(); });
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
