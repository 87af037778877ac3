// Keeps the thresholds and weights in a diagram up to date with the reader's changes.

const thresholdText = node => [...node.querySelectorAll("text")].findLast(text => /^[≥θ] /.test(text.textContent));

// Gives a function that updates the diagram. Its numbers are those of the net, divided by `unit`.
function editedNumbers(run, svg, {nodes, edges, weights, matrices}, unit) {
  let shownKey = "[]", undoing = [];

  // A number is a pair of a cell and one of its fibers, or of a cell and null for its threshold.
  const valueOf = number => ratio(...run.simulation.numberOf(...number)) / unit;

  function spanText(numbers) {
    const sorted = numbers.map(number => [valueOf(number), number]).sort((a, b) => a[0] - b[0]);
    const [low, high] = [sorted[0], sorted.at(-1)].map(([value, number]) => {
      const exact = run.numberText(...number);
      return unit === 1 && exact.length <= 10 ? exact : rounded(value, 3);
    });
    return low === high ? low : `${low} to ${high}`;
  }

  function weightsBetween(from, to) {
    const {simulation} = run, sources = new Set(from);
    return to.flatMap(cell => simulation.fibersInto(cell).filter(k => !simulation.vetoes[k] && sources.has(simulation.sources[k])).map(k => [cell, k]));
  }

  function addClass(node, name) {
    node.classList.add(name);
    undoing.push(() => node.classList.remove(name));
  }

  function write(text, content) {
    const before = text.textContent;
    text.textContent = content;
    undoing.push(() => text.textContent = before);
    addClass(text, "edited");
  }

  function showThreshold(id, cells) {
    const text = thresholdText(svg.getElementById(id)), free = cells.filter(cell => !run.simulation.stuck.has(cell));
    if (text) write(text, `${text.textContent[0]} ${spanText(free.map(cell => [cell, null]))}`);
  }

  // A line whose weight was 1 has no text for it, so it gets one near its end.
  function newText(edge) {
    const path = edge.querySelector("path"), length = path.getTotalLength(), {x, y} = path.getPointAtLength(Math.max(length / 2, length - 24));
    const text = edge.appendChild(element("text", {class: "note", x, y: y - 3}));
    undoing.push(() => text.remove());
    return text;
  }

  function showWeight(id, directions, edited) {
    const edge = svg.getElementById(id), [sources, ages] = edges[id], {simulation} = run;
    const carried = new Set(sources.map((source, k) => `${source} ${ages[k]}`));
    const numbers = directions.flatMap(ends => weightsBetween(...ends))
      .filter(([, k]) => carried.has(`${simulation.sources[k]} ${Math.max(simulation.delays[k] - 1, 0)}`));
    if (!edge || !numbers.some(([, k]) => edited.has(k))) return;
    const text = [...edge.querySelectorAll("text")].findLast(({textContent}) => /^(weight .*|-?\d[\d.\/e+-]*)$/.test(textContent)) ?? newText(edge);
    write(text, (text.textContent.startsWith("weight") ? "weight " : "") + spanText(numbers));
    addClass(edge, numbers.every(number => valueOf(number) < 0) ? "inhibits" : "excites");
  }

  // Graphviz gives the squares no ids. They are the first filled shapes after the background.
  function showSquare({first, stride, targets, sources, steps, colours, largest, strength, isNumbered, isBothWays}, {cell, fiber}) {
    const ends = [cell, run.simulation.sources[fiber]];
    if (isBothWays && sources.includes(cell)) ends.reverse();
    const places = [targets.indexOf(ends[0]), sources.indexOf(ends[1])];
    if (places.includes(-1)) return;
    const [row, column] = places.map((place, k) => Math.floor(place / steps[k]));
    const [to, from] = [targets.slice(row * steps[0], (row + 1) * steps[0]), sources.slice(column * steps[1], (column + 1) * steps[1])];
    const directions = [weightsBetween(from, to), ...isBothWays ? [weightsBetween(to, from)] : []];
    const means = directions.map(numbers => numbers.reduce((sum, number) => sum + valueOf(number), 0) / (from.length * to.length));
    const mean = (means[0] + means.at(-1)) / 2;
    const square = svg.firstElementChild.querySelectorAll(":scope > polygon:not([fill=none])")[1 + first + row * stride + column];
    const share = strength * Math.min(Math.abs(mean) / largest, 1);
    square.style.fill = `rgb(${colours[Number(mean > 0)].map(part => Math.round(255 + share * (part - 255)))})`;
    undoing.push(() => square.style.fill = "");
    addClass(square, "edited");
    if (isNumbered) write(square.nextElementSibling, [...new Set(means.map(one => rounded(one, 3)))].join(", "));
  }

  return () => {
    const edits = [...run.edits.values()], key = JSON.stringify(edits);
    if (key === shownKey) return;
    for (const undo of undoing.reverse()) undo();
    [shownKey, undoing] = [key, []];
    const ofWeights = edits.filter(({fiber}) => fiber !== null), fibers = new Set(ofWeights.map(({fiber}) => fiber));
    for (const [id, cells] of Object.entries(nodes)) {
      if (edits.some(({cell, fiber}) => fiber === null && cells.includes(cell))) showThreshold(id, cells);
    }
    for (const [id, directions] of Object.entries(weights)) {
      if (ofWeights.some(({cell}) => directions.some(([, to]) => to.includes(cell)))) showWeight(id, directions, fibers);
    }
    for (const matrix of matrices) for (const edit of ofWeights) showSquare(matrix, edit);
  };
}
