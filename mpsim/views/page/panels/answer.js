// Shows the answer at the top of the page.

function editText(run, {cell, fiber, was, is}) {
  const {names, sources} = run.simulation;
  const what = fiber === null ? `the threshold of ${names[cell]}` : `the weight from ${names[sources[fiber]]} to ${names[cell]}`;
  return `${what} from ${was} to ${is}`;
}

function answerPanel({run, answer, choose}) {
  byId("undo").onclick = () => act(() => run.undoEdits());
  byId("tiles").onclick = event => {
    const signal = event.target.closest("[data-signal]")?.dataset.signal;
    if (signal) act(() => choose(+signal));
  };

  const tile = ({name, text, next, later, isOn, signal}) => element("div",
    {class: `tile${isOn ? " on" : ""}`, ...signal !== undefined && {"data-signal": signal}},
    element("span", {}, name), " ", element("b", {}, text), ...next ? [" ", element("em", {}, `→ ${next}`), " ", element("small", {}, `at tick ${later}`)] : []);

  return () => {
    const {headline = "", details = [], tone = "", tiles = [], figure, ready} = answer.describe(run.tick);
    const hasFailed = run.failure && run.tick === run.simulation.history.length - 1;
    byId("answer").className = hasFailed ? "bad" : tone;
    byId("headline").textContent = hasFailed ? `stopped: ${run.failure}` : headline;
    byId("details").textContent = details.join(" ");
    byId("tiles").replaceChildren(...tiles.map(tile));
    if (byId("figure").firstChild !== figure) byId("figure").replaceChildren(...figure ? [figure] : []);
    byId("finish").hidden = ready === undefined || hasFailed;
    byId("finish").textContent = ready === Infinity ? "Run to the end" : `Go to tick ${ready}`;
    byId("edits").hidden = !run.edits.size;
    byId("edited").textContent = `You changed ${listed([...run.edits.values()].map(edit => editText(run, edit)), 3)}.`;
  };
}
