// Cleans text from users and models, and writes text for users.
import { apply, invert, type Rigid, type Vec3 } from '../geometry/index.ts';

/** Brackets could form a control token, and a newline could add a line to the memory block. */
export const asPromptText = (text: string): string =>
  text
    .normalize('NFC')
    .replace(/[<>[\]\p{Cc}\s]+/gu, ' ')
    .trim();

/** "The  Red cup." becomes "red cup". */
export const nameOf = (description: string): string =>
  asPromptText(description)
    .toLowerCase()
    .replace(/^(the|an?) /, '')
    .replace(/[.?!]+$/, '');

/** Lower case, with one kind of apostrophe, quotation mark and hyphen, no wide forms and no invisible characters. */
export const plainLetters = (text: string): string =>
  asPromptText(text.replace(/[\u00AD\u200B-\u200F\u202A-\u202E\u2060-\u2069\uFEFF]/g, ''))
    .replace(/[！-～]/g, (wide) => wide.normalize('NFKC'))
    .toLowerCase()
    .replace(/[’‘`´ʼʻʹ′]/g, "'")
    .replace(/[“”„″]/g, '"')
    .replace(/[‐‑﹣]/g, '-');

/** The words of a text, without punctuation or the accents of Latin letters, to be looked up in a list. */
export const wordsOf = (text: string): string[] =>
  plainLetters(text)
    .normalize('NFKD')
    .replace(/(?<=[a-z])[\u0300-\u036F]+/gi, '')
    .normalize('NFC')
    .toLowerCase()
    .replaceAll('ß', 'ss')
    .split(/[ -.:-@[-`{-~‒-―]+|(?<!\bw)\//)
    .filter(Boolean);

export const withArticle = (name: string): string => `${/^[aeio]/.test(name) ? 'an' : 'a'} ${name}`;
export const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);
export const the = (name: string): string => (name.startsWith('id:') ? name : `the ${name}`);

/** Such as "2.1 m ahead and 0.4 m to the left". A part that rounds to nothing is left out. */
export function placeInWords(point: Vec3, fixedFromBase: Rigid): string {
  const [x, y] = apply(invert(fixedFromBase), point);
  const metres = (value: number): string => `${Math.abs(value).toFixed(Math.hypot(x, y) < 1 ? 2 : 1)} m`;
  const along = `${metres(x)} ${x < 0 ? 'behind' : 'ahead'}`;
  const across = `${metres(y)} to the ${y < 0 ? 'right' : 'left'}`;
  return [along, across].filter((part) => parseFloat(part) > 0).join(' and ') || along;
}

/** Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const IRREGULAR: Record<string, string> = {
  people: 'person',
  men: 'man',
  women: 'woman',
  children: 'child',
  shelves: 'shelf',
  bookshelves: 'bookshelf',
  knives: 'knife',
  loaves: 'loaf',
  tomatoes: 'tomato',
  potatoes: 'potato',
};

export function singularOf(name: string): string {
  return name.replace(/[^ ]+$/, (word) =>
    Object.hasOwn(IRREGULAR, word)
      ? IRREGULAR[word]
      : word.replace(/(?<=[^aeiou])ies$/, 'y').replace(/(?<=x|ch|sh|ss)es$|(?<![sui])s$/, ''),
  );
}

export const isPlural = (name: string): boolean => singularOf(name) !== name;
