// The answer of a Turing machine: its tape, its head and its state.

function tapeAnswer({tape, head}, run) {
  // The head's cells are silent while a step is under way, so its last place is remembered.
  const placeAt = run.fold((last, tick) => {
    const row = run.simulation.history.at(tick), isOn = signal => row[signal] > 0;
    const square = head.findIndex(cells => cells.some(isOn));
    return square < 0 ? last : {square, state: head[square].findIndex(isOn), steps: last ? last.steps + 1 : 0};
  });

  const flip = k => act(() => run.draw(tape, run.values(tape, 0).map((bit, at) => at === k ? 1 - bit : bit)));
  const squares = tape.map((signal, k) => element("button", {"aria-label": run.simulation.names[signal], onclick: () => flip(k)}));
  const figure = element("div", {class: "tape"}, ...squares);

  function describe(tick, stop) {
    const place = placeAt(tick), values = run.values(tape, tick);
    squares.forEach((square, k) => {
      square.textContent = values[k];
      square.disabled = tick > 0 || run.simulation.stuck.has(tape[k]) || run.simulation.isInput(tape[k]);
      square.classList.toggle("on", values[k] > 0);
      square.classList.toggle("head", k === place?.square);
    });
    const ones = `The tape has ${counted(values.filter(value => value > 0).length, "one")}.`;
    if (!place) return {headline: "no head on the tape", details: [ones], figure};
    if (stop) return {details: [`It took ${counted(place.steps + 1, "step")}, and the last was on square ${place.square}.`, ones], figure};
    const progress = tick ? `It has taken ${counted(place.steps, "step")}.` : "Click a square to change it.";
    return {headline: `state ${place.state}, head on square ${place.square}`, details: [progress, ones], figure};
  }

  return {describe};
}
