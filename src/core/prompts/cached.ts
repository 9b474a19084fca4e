/** The value of a key, which is created and stored on first use. */
export function cached<Key, Value>(
  store: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => NoInfer<Value>,
): Value {
  const value = store.get(key) ?? create();
  store.set(key, value);
  return value;
}
