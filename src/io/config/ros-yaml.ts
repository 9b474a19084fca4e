// YAML as ROS parses it: a stream of keys and values, in which keys may repeat and documents follow each other.
import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, type Document, type Pair } from 'yaml';
import { InputError, reasonOf } from '../../core/contracts/index.ts';

export interface Entry {
  /** The keys that lead to the value. */
  path: string[];
  /** Null if nothing follows the key, and `{}` for an empty map. */
  value: unknown;
  /** The original text of a scalar: `1.10` and not `1.1`. */
  written?: string;
  line: number;
  /** It is, or is inside, an anchor for use elsewhere. */
  isAnchored: boolean;
}

const MAX_ENTRIES = 100_000;
const MAX_DEPTH = 50;

/** A key whose value is in brackets, braces or quotes. */
const BRACKETS_OR_QUOTES =
  /^( *)[^\s#][^\n:]*:[ \t]+(?:\[(?:"[^"]*"|'[^']*'|#.*\n|[^\]"'#])*\]|\{[^}]*\}|"(?:[^"\\]|\\[^])*"|'[^']*')/gm;

/** ROS lets such a value continue in any column of the next line. YAML 1.2 requires more indentation than its key. */
const withContinuationsIndented = (text: string): string =>
  text.replace(BRACKETS_OR_QUOTES, (entry, indent: string) => entry.replaceAll('\n', `\n ${indent}`));

const keyOf = ({ key }: Pair): string => String(isScalar(key) ? key.source : key);

function entriesOf(document: Document, lines: LineCounter): Entry[] {
  const entries: Entry[] = [];
  let visits = 0;

  function resolved(node: unknown, depth: number): unknown {
    if (++visits > MAX_ENTRIES || depth > MAX_DEPTH)
      throw new Error(`it has over ${MAX_ENTRIES} values, or over ${MAX_DEPTH} levels`);
    const target = isAlias(node) ? node.resolve(document) : node;
    if (isAlias(node) && !target) throw new Error(`*${node.source} refers to no anchor, so it needs quotes`);
    return target;
  }

  /** Includes the pairs that `<<` merges in, unless the map has the same key. */
  function pairsOf(map: unknown, depth: number): Pair[] {
    if (isSeq(map)) return map.items.toReversed().flatMap((item) => pairsOf(resolved(item, depth), depth + 1));
    if (!isMap(map)) throw new Error('<< must be followed by an alias');
    const { merges = [], own = [] } = Object.groupBy(map.items, (pair) => (keyOf(pair) === '<<' ? 'merges' : 'own'));
    const merged = new Map(
      merges.flatMap(({ value }) => pairsOf(resolved(value, depth), depth + 1)).map((pair) => [keyOf(pair), pair]),
    );
    for (const pair of own) merged.delete(keyOf(pair));
    return [...merged.values(), ...own];
  }

  function visit(given: unknown, path: string[], line: number, inAnchor: boolean): void {
    const node = resolved(given, path.length);
    const isAnchored = inAnchor || Boolean((node as { anchor?: string } | null)?.anchor);
    if (isMap(node) && node.items.length > 0) {
      for (const pair of pairsOf(node, path.length)) {
        const offset = isScalar(pair.key) ? pair.key.range![0] : 0;
        visit(pair.value, [...path, keyOf(pair)], lines.linePos(offset).line, isAnchored);
      }
    } else if (isScalar(node)) entries.push({ path, value: node.value, written: node.source, line, isAnchored });
    else entries.push({ path, value: isSeq(node) ? node.toJS(document) : node && {}, line, isAnchored });
  }

  if (isMap(document.contents)) visit(document.contents, [], 1, false);
  else if (document.toJS() !== null) throw new Error('it holds no names and values');
  return entries.filter(({ path }) => path.length > 0);
}

/** Every value of a text, in the order written. `problem` is the start of the error message. */
export function parseEntries(text: string, problem: string): Entry[] {
  try {
    const lineCounter = new LineCounter();
    // launch_ros writes Python tags, which need no warning.
    const options = { logLevel: 'error', uniqueKeys: false, lineCounter } as const;
    // Text that is copied from a web page has no-break spaces.
    const spaced = text.replaceAll('\u00A0', ' ');
    return parseAllDocuments(withContinuationsIndented(spaced), options).flatMap((document) => {
      // ROS needs no space between a closing quote or bracket and a comment.
      const error = document.errors.find(({ message }) => !message.startsWith('Comments must be separated'));
      if (error) throw new Error(error.message.split('\n')[0].replace(/:$/, ''));
      return entriesOf(document, lineCounter);
    });
  } catch (error) {
    throw new InputError(`${problem}: ${reasonOf(error)}; correct it.`);
  }
}
