// The fields for the inputs. Each type of field gives its element, and a function that updates it.

const MOST_BIT_BUTTONS = 16;

function inputsPanel(page) {
  const types = {bit: bitField, number: numberField, real: realField, category: categoryField, word: wordField, picture: pictureField};
  const fields = page.data.fields.map(field => types[field.type](field, page));
  for (const {node} of fields) byId("fields").append(node);
  byId("inputs").hidden = !fields.length;
  const what = page.data.inputs.length ? "Inputs" : "Cells", atStart = page.data.fields.some(field => field.atStart);
  return () => {
    byId("inputs-title").textContent = `${what} at tick ${atStart ? 0 : page.run.tick}`;
    for (const {show} of fields) show();
  };
}

const areStuck = (run, signals) => signals.every(signal => run.simulation.stuck.has(signal));

// What a click on an input does, in the diagram or with a key.
function pressInput({run, data, answer, entered}, signal) {
  if (run.simulation.stuck.has(signal)) return;
  if (data.answer.symbols?.length) return giveSymbol(run, data.answer, answer, data.answer.inputs.indexOf(signal));
  if (!run.simulation.kinds[signal].isBit) return byId("fields").querySelector(`[data-signal="${signal}"]`)?.focus();
  run.enter([signal], [1 - run.now[signal]]);
  entered();
}

function toggleButton(page, signal, attributes, caption) {
  const {run} = page, node = button("", () => pressInput(page, signal), {"aria-label": run.simulation.names[signal], ...attributes});
  node.disabled = areStuck(run, [signal]);
  const show = () => {
    node.setAttribute("aria-pressed", run.now[signal] > 0);
    node.textContent = caption(run.now[signal]);
  };
  return {node, show};
}

function bitField({label, signals}, page) {
  return toggleButton(page, signals[0], {class: "switch"}, bit => `${label} ${areStuck(page.run, signals) ? "stuck at" : "="} ${bit}`);
}

function labelled(run, {label, signals}, control, ...more) {
  control.disabled = areStuck(run, signals);
  const title = element("span", {}, label, ...control.disabled ? [element("small", {}, " stuck")] : []);
  return element("div", {class: "field"}, element("label", {}, title, control), ...more);
}

function numberField(field, page) {
  const {run, entered} = page, {label, signals} = field;
  const text = textField({"aria-label": label, inputmode: "numeric", "data-number": ""},
    () => String(numberOfBits(run.values(signals))), typed => run.enter(signals, parseBits(typed, signals.length)), entered);
  const bits = signals.length > MOST_BIT_BUTTONS ? [] : signals.map(signal => toggleButton(page, signal, {title: run.simulation.names[signal]}, String));
  const row = element("div", {class: "bits"}, ...bits.map(bit => bit.node));
  return {node: labelled(run, field, text.input, row, text.error), show: () => [text, ...bits].forEach(part => part.show())};
}

function realField(field, {run, entered}) {
  const {label, signals: [signal], atStart} = field;
  const apply = typed => {
    const value = ratio(...parseExact(typed));
    if (atStart) run.restart();
    run.enter([signal], [value]);
  };
  const text = textField({"aria-label": label, "data-number": "", "data-signal": signal},
    () => String(run.simulation.value(signal, atStart ? 0 : run.tick)), apply, entered);
  return {node: labelled(run, field, text.input, text.error), show: text.show};
}

function categoryField(field, {run, entered}) {
  const {label, signals, words} = field;
  const menu = element("select", {"aria-label": label, "data-signal": signals[0]},
    element("option", {value: -1, disabled: ""}, "choose"), ...words.map((word, k) => element("option", {value: k}, word)));
  menu.onchange = () => act(() => {
    run.enter(signals, words.map((_, k) => Number(k === +menu.value)));
    entered();
  });
  return {node: labelled(run, field, menu), show: () => menu.value = run.values(signals).indexOf(1)};
}
