// Helpers for arrays and caches, in loops that run on every frame.

/** A cache of arrays that are slow to compute. The code that processes the frames owns it. */
export type Workspace = Map<string, unknown>;

/** Enough for a colour and a depth camera. It only fills up if their calibration keeps changing. */
const MAX_WORKSPACE_ENTRIES = 32;

/** The value of a key, which is created and stored on first use. */
export function getOrCreate<Key, Value>(
  store: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => NoInfer<Value>,
): Value {
  const value = store.get(key) ?? create();
  store.set(key, value);
  return value;
}

/** Calls `make` once for each key, or every time if there is no workspace. */
export function cached<Value>(workspace: Workspace | undefined, key: string, make: () => Value): Value {
  if (workspace?.has(key)) return workspace.get(key) as Value;
  if (workspace?.size === MAX_WORKSPACE_ENTRIES) workspace.clear();
  const value = make();
  workspace?.set(key, value);
  return value;
}

/** Calls `make` at the first use only. */
export function once<Value>(make: () => Value): () => Value {
  let value: Value;
  return () => (value ??= make());
}

export const sumOf = <Item>(items: readonly Item[], valueOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + valueOf(item), 0);

/** The dot product of two long vectors, such as embeddings. */
export function dotOf(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** The first of the items that cost least. There must be an item. */
export const minBy = <Item>(items: readonly Item[], costOf: (item: Item) => number): Item =>
  items.reduce((best, item) => (costOf(item) < costOf(best) ? item : best));

export const maxBy: typeof minBy = (items, scoreOf) => minBy(items, (item) => -scoreOf(item));

/** At most `count` indices below `total`, evenly spaced. */
export function spread(total: number, count: number): number[] {
  const taken = Math.min(total, count);
  const indices: number[] = [];
  for (let i = 0; i < taken; i++) indices.push(Math.floor(((i + 0.5) * total) / taken));
  return indices;
}

/** Reorders `values`, and returns 0 if it is empty. Uses quickselect, because sorting on every frame is too slow. */
export function median(values: number[] | Float64Array, count = values.length): number {
  const middle = count >> 1;
  for (let low = 0, high = count - 1; low < high;) {
    const pivot = values[middle];
    let i = low;
    let j = high;
    while (i <= j) {
      while (values[i] < pivot) i++;
      while (pivot < values[j]) j--;
      if (i > j) break;
      const value = values[i];
      values[i++] = values[j];
      values[j--] = value;
    }
    if (j < middle) low = i;
    if (middle < i) high = j;
  }
  return count > 0 ? values[middle] : 0;
}

type CellSet = Pick<ReadonlySet<number>, 'has'>;

/** For many cells of a grid with `count` in all, this is far faster to make and to ask than a Set. */
export function cellSetOf(cells: Int32Array, count: number): CellSet {
  const isIn = new Uint8Array(count);
  for (let i = 0; i < cells.length; i++) isIn[cells[i]] = 1;
  return { has: (cell) => isIn[cell] === 1 };
}

export function countShared(cells: Int32Array, set: CellSet): number {
  let count = 0;
  for (let i = 0; i < cells.length; i++) if (set.has(cells[i])) count++;
  return count;
}

/** Intersection over union. */
export function cellOverlapOf(cells: Int32Array, set: ReadonlySet<number>): number {
  const shared = countShared(cells, set);
  return shared && shared / (cells.length + set.size - shared);
}

/** `parent` is a union-find forest. */
export function rootOf(parent: Int32Array, cell: number): number {
  while (parent[cell] !== cell) cell = parent[cell] = parent[parent[cell]];
  return cell;
}

/** Those that pass the test, or all if none does. */
export const preferring = <Item>(items: Item[], test: (item: Item) => boolean): Item[] =>
  items.some(test) ? items.filter(test) : items;
