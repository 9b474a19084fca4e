// Text from users and from models, made safe to use.

/** Brackets could form a server's picture marker or a model's control token, and a newline a line of the memory block. */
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

export const withArticle = (name: string): string => `${/^[aeio]/.test(name) ? 'an' : 'a'} ${name}`;

/** Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
