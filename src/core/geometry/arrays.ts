// For loops that run on every frame.

/** An array that is kept from one call to the next, since a new one costs more than filling it. It may hold anything. */
export function reusable<Values extends { length: number }>(
  Kind: new (length: number) => Values,
): (length: number) => Values {
  let kept = new Kind(0);
  return (length) => (kept.length === length ? kept : (kept = new Kind(length)));
}

/** At most `count` items, evenly spread. */
export function spread(total: number, count: number): number[] {
  const taken = Math.min(total, count);
  const indices: number[] = [];
  for (let i = 0; i < taken; i++) indices.push(Math.floor(((i + 0.5) * total) / taken));
  return indices;
}

/** Reorders `values`, by Hoare's selection: a sort would be most of the cost of finding the ground. 0 if there are none. */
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
