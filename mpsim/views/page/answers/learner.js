// The answer of a feed-forward net, as in models/learners/prediction.py.

function learnerAnswer({inputs, signals, lag, classes, targets, middle}, run, {fields}) {
  const since = steadySince(run, inputs), {names} = run.simulation;

  function prediction(tick) {
    const values = run.values(signals, tick);
    if (!classes.length) {
      const titles = targets.length === values.length ? targets : signals.map(signal => names[signal]);
      return listed(values.map((value, k) => `${titles[k]} = ${rounded(value, 8)}`));
    }
    const winner = values.length > 1 ? values.indexOf(Math.max(...values)) : Number(values[0] >= middle);
    return `${targets.length === 1 ? targets[0] : "class"}: ${classes[winner]}`;
  }

  function describe(tick) {
    const ready = since(tick) + lag, values = run.values(signals, tick);
    const open = fields.find(field => field.type === "category" && !run.values(field.signals, tick).some(Boolean));
    if (open) return {headline: "no answer yet", details: [`Choose a value for ${open.label}.`]};
    if (ready > tick) {
      const earlier = tick >= lag ? [`The outputs still answer the inputs of tick ${tick - lag}, with ${prediction(tick)}.`] : [];
      return {headline: "no answer yet", details: [`The answer to the present inputs comes at tick ${ready}.`, ...earlier], ready, last: ready};
    }
    const answer = {headline: prediction(tick), tone: "good", details: ["This is the answer to the present inputs."]};
    if (classes.length && values.length > 1) answer.figure = bars(classes, values);
    else if (classes.length) answer.details.push(`${names[signals[0]]} is ${rounded(values[0])}, and ${middle} or more means ${classes[1]}.`);
    return answer;
  }

  const labels = classes.length === signals.length ? classes : !classes.length && targets.length === signals.length ? targets : [];
  const columns = fields.filter(field => field.words).flatMap(({label, signals, words}) => signals.map((signal, k) => [signal, words[k] ?? label]));
  return {describe, isOver: tick => since(tick) + lag <= tick && tick >= run.preset.rows.length, runsAhead: true,
    titles: new Map([...columns, ...labels.map((label, k) => [signals[k], label])])};
}
