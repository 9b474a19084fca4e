import type { Profile } from '../core/contracts/index.ts';

const DEFAULT_PROFILE: Profile = {
  locator: 'embedding',
  sideQuestion: 'left-right',
  picture: { sizePx: 512, gridPx: 0 },
  boxFormat: 'xyxy_1000',
  boxKey: 'bbox_2d',
  thinks: true,
};

const LARGER_LFM = { locator: 'boxes', picture: { sizePx: 416, gridPx: 32 }, thinks: false } as const;

// A Qwen picture is on the model's grid and has at least 1024 tokens, so that no server resizes it:
// Qwen2.5-VL answers in pixels of the resized picture, and no reply says what size that was.
const FAMILIES = {
  smolvlm: { names: /smolvlm/, sideQuestion: 'parts', thinks: false },
  'qwen2.5-vl': {
    names: /qwen25vl/,
    locator: 'boxes',
    picture: { sizePx: 896, gridPx: 28 },
    boxFormat: 'xyxy_pixels',
    thinks: false,
  },
  'qwen3-vl': { names: /qwen3vl/, locator: 'boxes', picture: { sizePx: 1024, gridPx: 32 } },
  'qwen3.5': { names: /qwen35(?!b)/, locator: 'boxes', picture: { sizePx: 1024, gridPx: 32 } },
  gemma3: {
    names: /gemma3/,
    picture: { sizePx: 896, gridPx: 0 },
    boxFormat: 'yxyx_1000',
    boxKey: 'box_2d',
    thinks: false,
  },
  gemma4: {
    names: /gemma4(?!b)/,
    locator: 'boxes',
    picture: { sizePx: 720, gridPx: 48 },
    boxFormat: 'yxyx_1000',
    boxKey: 'box_2d',
  },
  'lfm2.5-vl-3b': { ...LARGER_LFM, names: /lfm25vl:?3b/ },
  'lfm2.5-vl-1.6b': { ...LARGER_LFM, names: /lfm25vl:?16b/ },
  // The 450M, whose model card gives a different box format than the vendor's manual.
  'lfm2.5-vl': {
    names: /lfm25vl/,
    locator: 'boxes',
    picture: { sizePx: 416, gridPx: 32 },
    boxFormat: 'xyxy_1',
    boxKey: 'bbox',
    thinks: false,
  },
} satisfies Record<string, Partial<Profile> & { names: RegExp }>;

type Family = keyof typeof FAMILIES;

export const FAMILY_NAMES = Object.keys(FAMILIES) as Family[];

interface Overrides {
  name: string;
  api: string;
  profile: Family | 'auto';
  /** Or `auto`. */
  locator: string;
  side_question: NonNullable<Profile['sideQuestion']> | 'auto';
  box_format: Profile['boxFormat'] | 'auto';
  picture_size: number;
  picture_grid: number;
}

const unlessAuto = <Value>(given: Value | 'auto', usual: Value): Value => (given === 'auto' ? usual : given);

/** The family's profile, overridden by the user's settings. */
export function profileOf(given: Overrides): Profile {
  const plain = given.name.toLowerCase().replace(/[-_. ]/g, '');
  const named = given.api === 'embedded' ? 'smolvlm' : FAMILY_NAMES.find((one) => FAMILIES[one].names.test(plain));
  const family = unlessAuto(given.profile, named);
  const base: Profile = { ...DEFAULT_PROFILE, ...(family && FAMILIES[family]) };
  return {
    locator: unlessAuto(given.locator, base.locator),
    sideQuestion: unlessAuto(given.side_question, base.sideQuestion),
    picture: {
      sizePx: Math.round(given.picture_size) || base.picture.sizePx,
      gridPx: Math.round(given.picture_grid) || base.picture.gridPx,
    },
    boxFormat: unlessAuto(given.box_format, base.boxFormat),
    boxKey: base.boxKey,
    thinks: base.thinks,
  };
}
