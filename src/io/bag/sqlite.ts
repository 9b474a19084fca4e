import { existsSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { checkRecordSize, MAX_RECORD_BYTES, type Storage } from './storage.ts';

type Row = { topic_id: bigint; timestamp: bigint; size: bigint; data: Uint8Array };

export function openSqlite(path: string): Storage {
  // Immutable mode needs no lock file, but ignores the -wal file, where a crashed recorder leaves its last messages.
  const url = pathToFileURL(path);
  if (!existsSync(`${path}-wal`)) url.search = 'immutable=1';
  const options = { readOnly: true, defensive: false };
  const database = new DatabaseSync(url, options);
  // Lets SQLite open a file that is shorter than its header says.
  database.exec('PRAGMA writable_schema = ON');

  /** A truncated file has lost parts of its index and tree, which these queries need and a plain scan does not. */
  function ifIntact<T>(query: string): T[] | undefined {
    try {
      return database.prepare(query).all() as T[];
    } catch {
      return undefined;
    }
  }
  const all = database.prepare('SELECT * FROM topics').all() as {
    id: number;
    name: string;
    type: string;
    serialization_format?: string;
  }[];
  const counts = ifIntact<{ topic_id: number; count: number }>(
    'SELECT topic_id, count(*) AS count FROM messages GROUP BY topic_id',
  );
  const topics = all.filter(({ id }) => !counts || counts.some(({ topic_id }) => topic_id === id));
  const ordered = counts && ifIntact('SELECT count(timestamp) FROM messages INDEXED BY timestamp_idx');

  return {
    topics: topics.map(({ name, type, serialization_format }) => ({
      name,
      type,
      encoding: serialization_format || 'cdr',
    })),
    *read(wanted, onProgress) {
      const names = new Map(topics.filter(({ name }) => wanted.has(name)).map(({ id, name }) => [Number(id), name]));
      const total = (counts ?? []).reduce((sum, { topic_id, count }) => sum + (names.has(topic_id) ? count : 0), 0);
      const statement = database.prepare(
        `SELECT topic_id, timestamp, length(data) AS size, iif(length(data) > ${MAX_RECORD_BYTES}, NULL, data) AS data
         FROM messages WHERE topic_id IN (${[...names.keys()].join()}) ${ordered ? 'ORDER BY timestamp' : ''}`,
      );
      statement.setReadBigInts(true);
      let done = 0;
      for (const { topic_id, timestamp, size, data } of statement.iterate() as Iterable<Row>) {
        checkRecordSize(size);
        onProgress(total > 0 ? done++ / total : 0);
        yield { topic: names.get(Number(topic_id))!, logTimeNs: timestamp, data };
      }
    },
    close: () => database.close(),
  };
}
