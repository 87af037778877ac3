// An item for each tick. The oldest can be dropped, so that a run needs no end. Tick 0 is always kept.

class History {
  constructor() { this.cut(0); }

  get length() { return this.first + this.items.length; }
  get last() { return this.items.at(-1); }
  at(tick) { return tick ? this.items[tick - this.first] : this.start; }

  push(item) {
    if (!this.length) this.start = item;
    this.items.push(item);
  }

  // Drops the ticks from this one on.
  cut(tick) {
    if (tick) this.items.length = Math.min(this.items.length, tick - this.first);
    else Object.assign(this, {first: 0, items: []});
  }

  dropBefore(tick) {
    this.items.splice(0, tick - this.first);
    this.first = tick;
  }
}
