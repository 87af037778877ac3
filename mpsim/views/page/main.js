// Starts the page. Every change goes through `act`, after which each panel shows the run again.

const data = JSON.parse(byId("data").textContent), run = new Run(data);
const ANSWERS = {outputs: outputsAnswer, machine: machineAnswer, memory: memoryAnswer, winner: winnerAnswer, learner: learnerAnswer, tape: tapeAnswer};

const page = {
  data,
  run,
  answer: withStop(ANSWERS[data.answer.type](data.answer, run, data), run, data.stopOn),
  chosen: data.outputs[0]?.signals[0] ?? data.cells[0]?.signals[0] ?? 0, // the signal that is explained
  hasChosen: false,
  choose: signal => Object.assign(page, {chosen: signal, hasChosen: true}),
  // Called when the reader has finished setting an input.
  entered: () => page.answer.runsAhead && run.goTo(page.answer.describe(run.tick).ready ?? run.tick),
  pause: null, // set by the first panel
};

document.body.dataset.answer = data.answer.type;
const panels = [timePanel, inputsPanel, answerPanel, cellPanel, waveformPanel, diagramPanel, copyPanel].map(panel => panel(page));

function act(change = () => {}) {
  change();
  for (const show of panels) show();
}

window.onresize = () => act();
act();
