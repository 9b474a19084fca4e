// A prompt as tokens, in the chat format that `./run train` uses.
import { Tokenizer } from '@huggingface/tokenizers';

export interface Vocabulary {
  added_tokens: { id: number; content: string }[];
}

export interface ChatTokenizer {
  firstToken: number;
  /** Stands for one cell of the picture. */
  cellToken: number;
  endToken: number;
  /** Each text is a turn of the user. The picture's cells come before the last one. */
  tokensOf(this: void, turns: string[], cells: number): number[];
  textOf(this: void, tokens: number[]): string;
}

export function chatTokenizer(vocabulary: Vocabulary): ChatTokenizer {
  // Without the added tokens, a control token that someone has typed stays text.
  const tokenizer = new Tokenizer({ ...vocabulary, added_tokens: [] }, { clean_up_tokenization_spaces: false });
  const encode = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;
  const controls = new Set(vocabulary.added_tokens.map(({ id }) => id));
  function control(name: string): number {
    const token = vocabulary.added_tokens.find(({ content }) => content === name);
    if (!token) throw new Error(`its tokenizer.json has no token ${name}`);
    return token.id;
  }
  const firstToken = control('<|im_start|>');
  const around = control('<fake_token_around_image>');
  const whole = control('<global-img>');
  const cellToken = control('<image>');
  const endToken = control('<end_of_utterance>');

  return {
    firstToken,
    cellToken,
    endToken,
    tokensOf(turns, cells) {
      const picture = cells > 0 ? [around, whole, ...Array<number>(cells).fill(cellToken), around] : [];
      const said = turns.flatMap((text, i) => [
        ...encode(i === 0 ? 'User:' : '\nUser:'),
        ...(i === turns.length - 1 ? picture : []),
        ...encode(text),
        endToken,
      ]);
      return [firstToken, ...said, ...encode('\nAssistant:')];
    },
    textOf(tokens) {
      const words = tokens.filter((token) => !controls.has(token));
      return words.length > 0 ? tokenizer.decode(words) : '';
    },
  };
}
