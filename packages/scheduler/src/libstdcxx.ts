// Where LLVM leaves ties to `std::sort` or a heap, its result is that of GNU's library. These break ties the same way.

/** Whether `a` goes strictly before `b`. */
type Less<Item> = (a: Item, b: Item) => boolean;

/** Stretches up to this long are left to insertion sort, so short lists sort stably. */
const SHORT_STRETCH = 16;

/** A binary max-heap that yields equal items in the order of libstdc++'s `push_heap` and `pop_heap`. */
export class StdHeap<Item> {
  private readonly items: Item[] = [];

  constructor(private readonly less: Less<Item>) {}

  get size(): number {
    return this.items.length;
  }

  push(item: Item): void {
    this.raise(item, this.items.length, 0);
  }

  /** Removes the greatest item; the heap must not be empty. */
  pop(): Item {
    const greatest = this.items[0];
    const last = this.items.pop() as Item;
    if (this.items.length > 0) this.settle(last, 0);
    return greatest;
  }

  /** Restores the heap after the ranking has changed, with `added` appended first. */
  rebuild(added: readonly Item[] = []): void {
    for (const item of added) this.items.push(item);
    for (let slot = (this.items.length >> 1) - 1; slot >= 0; slot--) this.settle(this.items[slot], slot);
  }

  /** Floyd's variant: the gap sinks all the way to a leaf, and the item then rises from there. */
  private settle(item: Item, top: number): void {
    const { items } = this;
    let gap = top;
    for (let left = 2 * gap + 1; left < items.length; left = 2 * gap + 1) {
      const child = left + 1 < items.length && !this.less(items[left + 1], items[left]) ? left + 1 : left;
      items[gap] = items[child];
      gap = child;
    }
    this.raise(item, gap, top);
  }

  private raise(item: Item, start: number, top: number): void {
    const { items } = this;
    let gap = start;
    for (; gap > top && this.less(items[(gap - 1) >> 1], item); gap = (gap - 1) >> 1) {
      items[gap] = items[(gap - 1) >> 1];
    }
    items[gap] = item;
  }
}

/** A sorted copy, with equal items in the order that libstdc++'s `std::sort` (Musser's introsort) leaves them. */
export function stdSort<Item>(unsorted: readonly Item[], less: Less<Item>): Item[] {
  const items = [...unsorted];
  const stretches = [{ start: 0, end: items.length, splitsLeft: 2 * (31 - Math.clz32(items.length)) }];
  for (const { start, end, splitsLeft } of stretches) {
    if (end - start <= SHORT_STRETCH) continue;
    if (splitsLeft === 0) {
      const heap = new StdHeap(less);
      heap.rebuild(items.slice(start, end));
      while (heap.size > 0) items[start + heap.size - 1] = heap.pop();
      continue;
    }
    const cut = partition(items, start, end, less);
    stretches.push({ start, end: cut, splitsLeft: splitsLeft - 1 }, { start: cut, end, splitsLeft: splitsLeft - 1 });
  }
  for (let next = 1; next < items.length; next++) {
    const item = items[next];
    let gap = next;
    for (const isLeast = less(item, items[0]); gap > 0 && (isLeast || less(item, items[gap - 1])); gap--) {
      items[gap] = items[gap - 1];
    }
    items[gap] = item;
  }
  return items;
}

/** Hoare's partition around the median of the second, middle and last items. Returns where the upper part starts. */
function partition<Item>(items: Item[], start: number, end: number, less: Less<Item>): number {
  const swap = (i: number, j: number): void => {
    [items[i], items[j]] = [items[j], items[i]];
  };
  const second = start + 1;
  const middle = (start + end) >> 1;
  const last = end - 1;
  const [low, high] = less(items[second], items[middle]) ? [second, middle] : [middle, second];
  if (less(items[high], items[last])) swap(start, high);
  else swap(start, less(items[low], items[last]) ? last : low);

  const pivot = items[start];
  for (let up = second, down = last; ; up++, down--) {
    while (up < last && less(items[up], pivot)) up++;
    while (less(pivot, items[down])) down--;
    if (up >= down) return up;
    swap(up, down);
  }
}
