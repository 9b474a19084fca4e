// Hides passwords, tokens and keys. Text passes through here when it comes from a server, and when it is logged.

const HIDDEN = '***';
const KEY_VARIABLES = ['SIDEWISE_API_KEY', 'HF_TOKEN'];
const ADDRESS_VARIABLES = ['HF_ENDPOINT', 'OLLAMA_HOST', 'HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'];
/** This many letters and digits in a row give a secret away, even if the rest was cut off. */
const TELLING_LENGTH = 12;
/** A shorter key is a placeholder, and hiding it would garble numbers and answers. */
const MIN_SECRET_LENGTH = 4;

/** Each keeps its first group, and hides the rest. */
const IN_ADDRESSES = [
  // A password, which may hold spaces. A colon and digits are a port.
  /(:\/\/)[^\s/:[]{0,200}:(?!\d+\b)[^@\n]{0,500}(?=@)/g,
  // All before the last @: a token may stand there with no password, and a password may hold an @.
  /(:\/\/)\S{1,1000}(?=@)/g,
  // A password in an address that was cut off.
  /(:\/\/[^\s/:[]{1,200}:)(?!\d+\b)[^\s"']+/g,
  // A password in an address with no scheme.
  /(^|[\s"'=])[^\s"'=:/]{1,200}:(?!\/\/|=)\S{1,500}(?=@[\w[])/g,
  // A query.
  /(:\/\/[^\s?]{1,1000}\?)[^\s"']+/g,
];

/** One character, as JSON, a URL or HTML may write it. */
const CHARACTER =
  /(?:\\{1,8}u|&#x)(?<wide>[\da-f]{4});?|(?:%(?:25)?|&#x|\\{1,8}x)(?<byte>[\da-f]{2});?|&#(?<decimal>\d{1,5});|&[a-z]{2,6};|\\{1,8}[nrt]|[^]/gi;

interface Letter {
  letter: string;
  from: number;
  to: number;
}

/** The letters and digits of a text. They stay the same however its other characters are escaped or replaced. */
function lettersOf(text: string): Letter[] {
  return [...text.matchAll(CHARACTER)].flatMap(({ 0: written, index, groups }) => {
    const { wide, byte, decimal } = groups!;
    const code = decimal ? Number(decimal) : parseInt(wide ?? byte, 16);
    const character = Number.isNaN(code) ? written : String.fromCharCode(code);
    if (!/^[\p{L}\p{N}]$/u.test(character)) return [];
    return { letter: character.toLowerCase()[0], from: index, to: index + written.length };
  });
}

const joined = (letters: Letter[]): string => letters.map(({ letter }) => letter).join('');

function secretsInEnvironment(): string[] {
  const keys = KEY_VARIABLES.map((name) => process.env[name]?.trim());
  const passwords = ADDRESS_VARIABLES.map(
    (name) => /^(?:\w+:\/\/)?(?:[^:]*:)?(.*)@/s.exec(process.env[name] ?? '')?.[1],
  );
  return [...keys, ...passwords].filter((secret) => secret !== undefined);
}

function spellingsOf(secret: string): string[] {
  // In Base64 the letters depend on where in a group of three bytes the secret starts.
  const inBase64 = [0, 1, 2].map((offset) => Buffer.from(secret).subarray(offset).toString('base64'));
  return [secret, encodeURIComponent(secret), Buffer.from(secret).toString('hex'), ...inBase64];
}

/** Where the letters hold a telling part of the spelling, or all of a short one as a word of its own. */
function* placesOf(spelling: string, letters: Letter[]): Generator<{ from: number; to: number }> {
  const wanted = joined(lettersOf(spelling));
  const text = joined(letters);
  const length = Math.min(TELLING_LENGTH, wanted.length);
  if (length < MIN_SECRET_LENGTH) return;
  for (let first = 0; first + length <= text.length; first++) {
    if (!wanted.includes(text.slice(first, first + length))) continue;
    const { from } = letters[first];
    const { to } = letters[first + length - 1];
    const isInsideWord = letters[first - 1]?.to === from || letters[first + length]?.from === to;
    if (length >= 2 * MIN_SECRET_LENGTH || !isInsideWord) yield { from, to };
  }
}

function withoutKnownSecrets(text: string): string {
  const spellings = secretsInEnvironment().flatMap(spellingsOf);
  if (spellings.length === 0) return text;
  const letters = lettersOf(text);
  const isSecret = new Uint8Array(text.length);
  for (const spelling of spellings) for (const { from, to } of placesOf(spelling, letters)) isSecret.fill(1, from, to);
  return text.replace(/[^]/g, (character, i: number) => (!isSecret[i] ? character : isSecret[i - 1] ? '' : HIDDEN));
}

/** Hides the secrets of the environment, in any spelling, and the password and the query of any address. */
export function withoutSecrets(text: string): string {
  return IN_ADDRESSES.reduce((rest, pattern) => rest.replace(pattern, `$1${HIDDEN}`), withoutKnownSecrets(text));
}
