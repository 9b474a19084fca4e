// The checkpoints that the documented results were measured with. Any other hub id is taken from its main branch.
import { fileURLToPath } from 'node:url';

/** One commit of a repository, and the digest of each file that is needed from it. */
export interface Pin {
  revision: string;
  sha256: Record<string, string>;
}

export const PLAIN_MODEL = 'smolvlm-500m-instruct';
/** The plain model with the LoRA that ships. */
export const DEFAULT_MODEL = 'smolvlm-500m-sidewise';
export const DEFAULT_LORA = fileURLToPath(new URL('../../weights', import.meta.url));
export const DEFAULT_ENCODER = 'google/siglip-base-patch16-224';

export const PINS: Record<string, Pin | undefined> = {
  'HuggingFaceTB/SmolVLM-500M-Instruct': {
    revision: '753c1752602b5e739af7a7fa6947a635051897a3',
    sha256: {
      'config.json': 'daacbbca6af3c34e50466c72aed2df4553a08084f6a0551d4ae420a241cb66c6',
      'tokenizer.json': '5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a',
      'model.safetensors': 'd05b567eeaf534e83d375551f068ed57b5f52d37c657197f644af5ef9db091a2',
    },
  },
  'HuggingFaceTB/SmolVLM-256M-Instruct': {
    revision: 'd039ab0d4b9311b617e8ffec1d06c8464364aeb3',
    sha256: {
      'config.json': 'b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52',
      'tokenizer.json': '5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a',
      'model.safetensors': '74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e',
    },
  },
  [DEFAULT_ENCODER]: {
    revision: '7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed',
    sha256: {
      'config.json': 'cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688',
      'tokenizer.json': 'c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920',
      'tokenizer_config.json': 'd6423dae508cc3a129d22ea443841c111832a1a73125b8f25ea8736951698bcb',
      'model.safetensors': '2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8',
    },
  },
  'google/siglip2-base-patch16-224': {
    revision: '75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2',
    sha256: {
      'config.json': 'fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7',
      'tokenizer.json': 'cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322',
      'tokenizer_config.json': '14afe629fe4959b9e0d51e1852b8d9f7ad074f90a1a7125a4fcdd17f06e78fc8',
      'model.safetensors': '612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b',
    },
  },
};

/** The hub id of a VLM that is fetched on first use, from that id or its last part. */
export const knownSourceOf = (name: string): string | undefined =>
  ['HuggingFaceTB/SmolVLM-500M-Instruct', 'HuggingFaceTB/SmolVLM-256M-Instruct'].find((id) =>
    [id, id.split('/')[1]].some((known) => known.toLowerCase() === name.toLowerCase()),
  );
