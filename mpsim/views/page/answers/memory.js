// The answers of memories, with the outcomes and the limits of models/memories/recall.py.

const SWEEPS = 1000, BISTABLE_TIME = 500, TOLERANCE = 1e-6, LONGEST_CYCLE = 256, NOISY_SWEEPS = 200;

// The stored patterns as rows of +1 and -1.
function storedPatterns({labels, patterns}, size) {
  const bytes = unpack(patterns, Uint8Array), bit = at => bytes[at >> 3] >> (at & 7) & 1;
  return labels.map((_, row) => Int8Array.from({length: size}, (_, k) => 2 * bit(row * size + k) - 1));
}

// A Hopfield net or a bistable gradient network, which starts from its probe and comes to rest.
function memoryAnswer(memory, run) {
  const {signals, labels, dt, unit} = memory, {kinds, reach, noise, shuffles, width, inputs} = run.simulation;
  const patterns = storedPatterns(memory, signals.length), isCell = new Set(signals);
  const {isBit, isGraded, name: kind} = kinds[signals[0]];
  const limit = isGraded ? Math.min(Math.floor(BISTABLE_TIME / dt), 1e6) : SWEEPS;
  const isClosed = width === signals.length && !shuffles.length && reach.every(ticks => ticks === 1);
  const signs = values => values.map(value => isBit ? 2 * value - 1 : Math.sign(value));

  function classified(state) {
    if (!patterns.length) return {headline: "settled", tone: "good"};
    const find = sign => patterns.findIndex(pattern => pattern.every((value, k) => value === sign * state[k]));
    const [same, opposite] = [find(1), find(-1)];
    if (same >= 0) return {headline: `recalled ${labels[same]}`, tone: "good"};
    return {headline: opposite >= 0 ? `the complement of ${labels[opposite]}` : "a spurious state", tone: "bad"};
  }

  // Noisy cells never rest, so they are judged by their averages over the last two quarters.
  function averaged(tick) {
    const quarter = Math.floor(NOISY_SWEEPS / 4) | 1;
    const total = last => range(quarter).map(k => signs(run.values(signals, last - k))).reduce((a, b) => a.map((v, k) => v + b[k]));
    const [earlier, later] = [total(tick - quarter), total(tick)].map(sums => sums.map(Math.sign));
    const outcome = earlier.every((sign, k) => sign === later[k]) ? classified(later) : {headline: "unsettled", tone: "bad"};
    return {...outcome, sentence: `That is judged by the averages of the noisy cells, after ${tick} ticks.`};
  }

  function outcomeAt(tick, restsAt) {
    if (noise.size) return tick === NOISY_SWEEPS ? averaged(tick) : null;
    if (tick >= restsAt) return {...classified(signs(run.values(signals, tick))), sentence: `It settled after ${counted(tick - 1, "tick")}.`};
    for (let period = 2; isClosed && period <= Math.min(tick, LONGEST_CYCLE); period++) {
      if (run.isSame(signals, tick, tick - period)) {
        return {headline: `a cycle of ${period}`, tone: "bad", sentence: `Tick ${tick} repeats tick ${tick - period}, so it never settles.`};
      }
    }
    return tick === limit ? {headline: "unsettled", tone: "bad", sentence: `It was still changing after ${counted(tick, "tick")}.`} : null;
  }

  // `restsAt` is the tick at which the last change has reached every cell.
  const progress = run.fold((before = {restsAt: 1}, tick) => {
    const {history} = run.simulation;
    if (before.outcome && run.isSame(inputs, tick, tick - 1)) return before;
    let {restsAt} = before;
    history.at(tick).forEach((value, k) => {
      const change = Math.abs(value - (history.at(tick - 1)?.[k] ?? 0));
      if (change > TOLERANCE * dt * Math.abs(value)) restsAt = Math.max(restsAt, tick + (reach[k] ?? 1));
    });
    return {restsAt, outcome: outcomeAt(tick, restsAt)};
  });

  const nextEnergy = (_, tick) => {
    const {simulation} = run, row = simulation.history.at(tick);
    let total = 0;
    for (const cell of signals) {
      const x = row[cell];
      total += x * ratio(...simulation.numberOf(cell, null)) + (kind === "bistable" ? x ** 4 / 4 - x ** 2 / 2 : 0);
      for (let fiber = simulation.starts[cell]; fiber < simulation.starts[cell + 1]; fiber++) {
        const source = simulation.sources[fiber];
        if (isCell.has(source) && !simulation.vetoes[fiber]) total -= x * row[source] * ratio(...simulation.numberOf(cell, fiber)) / 2;
      }
    }
    return total / unit;
  };
  // A stuck cell has lost its fibers, and without them the energy would be wrong.
  const hasEnergy = !signals.some(cell => run.simulation.stuck.has(cell)), energy = hasEnergy && run.fold(nextEnergy);

  function nearest(tick) {
    const state = signs(run.values(signals, tick));
    const distances = patterns.map(pattern => pattern.reduce((count, value, k) => count + (value !== state[k]), 0));
    const least = distances.reduce((a, b) => Math.min(a, b)), label = labels[distances.indexOf(least)];
    return least ? `The nearest stored pattern is ${label}, which differs in ${counted(least, "cell")}.` : `It has the pattern ${label}.`;
  }

  function describe(tick) {
    const {outcome} = progress(tick), tiles = [];
    if (hasEnergy) tiles.push({name: "energy", text: rounded(energy(tick))});
    if (hasEnergy && tick) tiles.push({name: "energy of the probe", text: rounded(energy(0))});
    const near = patterns.length && outcome?.tone !== "good" ? [nearest(tick)] : [];
    if (outcome) return {...outcome, details: [outcome.sentence, ...near], tiles};
    return {headline: tick ? "not settled yet" : "the probe", details: near, tiles, ready: Infinity};
  }

  return {describe, patterns, isOver: tick => Boolean(progress(tick).outcome), speed: isGraded ? 64 : 4,
    curves: hasEnergy ? [{name: "energy", value: energy, isCurve: true}] : []};
}

// A MaxNet, alone or in a Hamming net. Its cells show a step at every second tick from `first` on.
function winnerAnswer(net, run) {
  const {signals, inputs, labels, first} = net, limit = 100 * (signals.length + 2);
  const label = k => labels[k] ?? String(k);

  const outcomeAt = run.fold((outcome, tick) => {
    if (outcome || tick < first || (tick - first) % 2) return outcome;
    const values = run.values(signals, tick), best = values.reduce((a, b) => Math.max(a, b));
    if (values.some(value => value !== best && value !== 0)) return tick + 2 > limit ? {headline: "unsettled", tone: "bad", tick} : null;
    const leaders = range(values.length).filter(k => values[k] === best).map(label);
    return leaders.length > 1 ? {headline: `a tie between ${listed(leaders)}`, tone: "bad", tick} : {headline: `winner ${leaders[0]}`, tone: "good", tick};
  });

  function describe(tick) {
    const outcome = outcomeAt(tick);
    if (tick < first) return {headline: net.patterns ? "the probe" : "the scores", details: [`The contest begins at tick ${first}.`], ready: Infinity};
    const values = run.values(signals, tick - (tick - first) % 2), figure = bars(signals.map((_, k) => label(k)), values);
    if (outcome) return {...outcome, details: [`The contest ended after ${counted(outcome.tick, "tick")}.`], figure};
    return {headline: "no winner yet", details: [`${values.filter(value => value > 0).length} are still above 0.`], figure, ready: Infinity};
  }

  return {describe, isOver: tick => Boolean(outcomeAt(tick)), patterns: net.patterns && storedPatterns(net, inputs.length),
    titles: net.patterns && new Map(signals.map((signal, k) => [signal, label(k)]))};
}
