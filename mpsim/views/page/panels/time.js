// The buttons and keys that move through time.

const FRAME = 30; // milliseconds of work between two pictures
const FINISHING_SPEED = 20000;

function timePanel(page) {
  const {run, data, answer} = page;
  let timer = null;
  byId("speed").value = answer.speed ?? 4;

  const pause = page.pause = () => { clearTimeout(timer); timer = null; };
  const jump = tick => { pause(); run.goTo(tick); };

  // Takes the steps of one picture, and stops at the tick `until` or when the run is over.
  function play(fixedSpeed, until = Infinity) {
    const speed = fixedSpeed ?? +byId("speed").value, deadline = performance.now() + FRAME;
    for (let left = Math.ceil(speed * FRAME / 1000); left > 0 && performance.now() <= deadline; left--) {
      const before = run.tick;
      run.goTo(before + 1);
      if (run.tick === before || run.tick >= until || answer.isOver?.(run.tick)) return pause();
    }
    timer = setTimeout(() => act(() => play(fixedSpeed, until)), Math.max(1000 / speed, speed === FINISHING_SPEED ? 0 : FRAME));
  }

  const commands = {
    reset: () => { pause(); run.reset(data.fields.filter(field => field.atStart || field.draws === "inputs").flatMap(field => field.signals)); },
    first: () => jump(0),
    back: () => jump(Math.max(run.tick - 1, run.oldest)),
    step: () => jump(run.tick + 1),
    play: () => {
      if (timer !== null) return pause();
      if (answer.isOver?.(run.tick)) run.goTo(0); // like a film that has ended
      if (!answer.isOver?.(run.tick)) play();
    },
    finish: () => {
      const {ready} = answer.describe(run.tick);
      pause();
      if (ready === undefined) run.goTo(run.end);
      else play(FINISHING_SPEED, ready);
    },
  };
  for (const [id, command] of Object.entries(commands)) byId(id).onclick = () => act(command);

  // In a text field, an arrow belongs to the page once the caret cannot move further.
  // The letters P and R are in no number, so they work in the fields for numbers.
  function isForField({target, key, repeat}) {
    if (!target.matches("input")) return false;
    const {selectionStart, selectionEnd, value} = target, caret = selectionStart === selectionEnd && !repeat ? selectionStart : -1;
    return !(key === "ArrowRight" && caret === value.length || key === "ArrowLeft" && caret === 0 || /^[pr]$/i.test(key) && "number" in target.dataset);
  }

  document.onkeydown = event => {
    if (event.ctrlKey || event.metaKey || event.altKey || byId("copier").open || isForField(event)) return;
    const id = {arrowright: "step", arrowleft: "back", home: "first", end: "finish", p: "play", r: "reset"}[event.key.toLowerCase()];
    const input = /^[1-9]$/.test(event.key) ? data.inputs.flatMap(group => group.signals)[event.key - 1] : undefined;
    if (!id && input === undefined) return;
    event.preventDefault();
    if (event.target.matches("input")) event.target.blur();
    act(id ? commands[id] : () => pressInput(page, input));
  };

  return () => {
    byId("tick").textContent = `tick ${run.tick}`;
    byId("first").disabled = run.tick === 0;
    byId("back").disabled = run.tick === run.oldest;
    byId("play").setAttribute("aria-pressed", timer !== null);
    byId("play").textContent = timer === null ? "Play" : "Pause";
    byId("words").setAttribute("aria-live", timer === null ? "polite" : "off");
  };
}
