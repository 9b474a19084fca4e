// Turns a name into the tokens that SigLIP was trained on.
import { Tokenizer } from '@huggingface/tokenizers';

export interface NameTokenizer {
  /** Exactly `length` ids, of which the last before the padding is the end mark. */
  idsOf(this: void, name: string, length: number): number[];
  /** False if the vocabulary has neither letters nor bytes for a part of the name. */
  canRead(this: void, name: string): boolean;
}

export interface Vocabulary {
  model: { type: string; byte_fallback?: boolean };
}

const byteToken = (byte: number): string => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;

/** The reference spells an unknown piece in bytes. The package does so only for BPE, and otherwise drops the text. */
function addByteFallback(tokenizer: Tokenizer): void {
  const model = tokenizer.model!;
  const encode = model.encode.bind(model);
  const spell = (piece: string): string[] =>
    model.tokens_to_ids.has(piece) ? [piece] : Array.from(Buffer.from(piece), byteToken);
  model.encode = (words: string[]): string[] => encode(words).flatMap(spell);
}

/** As in training: lower case, and no punctuation. */
const plain = (name: string): string => name.toLowerCase().replace(/[\p{P}<>]/gu, '');

export function nameTokenizer(vocabulary: Vocabulary, config: { pad_token: string }): NameTokenizer {
  const tokenizer = new Tokenizer(vocabulary, config);
  if (vocabulary.model.type === 'Unigram' && vocabulary.model.byte_fallback) addByteFallback(tokenizer);
  const padding = tokenizer.token_to_id(config.pad_token)!;
  const isKnown = (token: string): boolean => tokenizer.token_to_id(token) !== undefined;
  return {
    idsOf(name, length) {
      const { ids } = tokenizer.encode(`a photo of a ${plain(name)}`);
      const kept = [...ids.slice(0, -1).slice(0, length - 1), ids.at(-1)!];
      return Array.from({ length }, (_, i) => kept[i] ?? padding);
    },
    canRead: (name) => tokenizer.tokenize(plain(name)).every(isKnown),
  };
}
