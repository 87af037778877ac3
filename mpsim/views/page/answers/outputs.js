// The answer of any circuit: the values of its outputs.
//
// Each script in this folder makes an answer from its description in `data.answer`:
//   describe(tick)  gives what to show: a `headline`, `details`, a `tone`, `tiles` and a `figure`.
//                   `ready` is the tick at which the answer comes, or Infinity if that is not known.
//                   `last` is the last tick that the description has looked at.
//   isOver(tick)    tells whether Play should stop there.
//   curves          are more rows for the waveform, and `titles` maps signals to better names.
//   runsAhead       is true if the page should go to the answer as soon as an input is set.
// Only `describe` is required.

const MOST_TILES = 24, MOST_LOOKAHEAD = 5e7; // signals and fibers, times ticks

// An array of bits is a number, and a short array of other values is a list.
function groupText({shape, isBit}, values) {
  if (shape.length < 2 && isBit) return String(numberOfBits(values));
  if (shape.length < 2 && values.length <= 8) return values.map(value => rounded(value)).join(", ");
  return `${values.filter(value => value > 0).length} of ${values.length} ${isBit ? "on" : "above 0"}`;
}

// With `later`, a tile also shows the value at that tick.
function outputTiles(run, groups, tick, later = tick) {
  return groups.slice(0, MOST_TILES).map(group => {
    const [text, next] = [tick, later].map(at => groupText(group, run.values(group.signals, at)));
    const isOn = group.isBit && group.signals.length === 1 && text === "1";
    return {name: group.name, text, isOn, next: next === text ? null : next, later, signal: group.signals[0]};
  });
}

// Gives a function that finds the tick from which these signals have had their present values.
function steadySince(run, signals) {
  return run.fold((since, tick) => tick && run.isSame(signals, tick, tick - 1) ? since : tick);
}

function canLookAhead(run, ticks) {
  return ticks * (run.simulation.width + run.simulation.sources.length) <= MOST_LOOKAHEAD;
}

function outputsAnswer({lag}, run, data) {
  const since = steadySince(run, run.simulation.inputs);
  const shown = data.outputs.length ? data.outputs : data.cells, signals = shown.flatMap(group => group.signals);
  const outputsSince = steadySince(run, signals);
  // At tick 0, such a board shows the cells that the output copies.
  const isDrawnEarly = data.fields.some(field => field.start && field.start[0] !== field.signals[0]);

  function describe(tick) {
    const tiles = outputTiles(run, shown, tick, !tick && isDrawnEarly && run.compute(1) ? 1 : tick), ready = since(tick) + lag;
    const details = shown.length > MOST_TILES ? [`These are the first ${MOST_TILES} of ${shown.length}.`] : [];
    if (lag === null) return {tiles, details: [whatChanged(tick), ...details]};
    if (ready <= tick) return {tiles, tone: "good", details: ["This is the answer to the present inputs.", ...details]};
    if (!canLookAhead(run, lag) || !run.compute(ready) || since(ready) > tick) return {tiles, details: [whatChanged(tick), ...details]};
    return {tiles: outputTiles(run, shown, tick, ready), ready, last: ready, details: [`The answer to the present inputs is ready at tick ${ready}.`, ...details]};
  }

  function whatChanged(tick) {
    if (tick === 0) return run.simulation.inputs.length ? "Set the inputs, and press Step or Play." : "Press Step or Play.";
    const last = outputsSince(tick);
    if (last === 0) return "No output has changed yet.";
    if (last < run.oldest) return `The last change was at tick ${last}.`;
    const changed = shown.filter(group => !run.isSame(group.signals, last, last - 1)).map(group => {
      const [was, is] = [last - 1, last].map(at => groupText(group, run.values(group.signals, at)));
      return group.shape.length > 1 || was === is ? `${group.name} changed` : `${group.name} went from ${was} to ${is}`;
    });
    return `${last < tick ? "The last change was at" : "At"} tick ${last}${last < tick ? ":" : ","} ${listed(changed, 4)}.`;
  }

  return {describe};
}

// Adds `meta stop_on` to an answer: the run is over once one of those signals has fired.
function withStop(answer, run, stopOn) {
  if (!stopOn.length) return answer;
  const stopAt = run.fold((found, tick) => {
    const [name] = stopOn.find(([, signals]) => run.values(signals, tick).some(value => value > 0)) ?? [];
    return found ?? (name && {name, tick});
  });
  const describe = tick => {
    const stop = stopAt(tick), own = answer.describe(tick, stop);
    return stop ? {...own, headline: `${stop.name} at tick ${stop.tick}`, tone: "good", ready: undefined} : {ready: Infinity, ...own};
  };
  return {...answer, describe, isOver: tick => Boolean(stopAt(tick)) || answer.isOver?.(tick)};
}
