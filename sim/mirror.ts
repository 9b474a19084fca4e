// A recording of the same scene in a mirror, so that left and right change places in the pictures and in TF.
import sharp from 'sharp';
import type { CompressedImage } from '../src/core/contracts/images.ts';
import { BODY_FROM_OPTICAL, compose, fromPose, IDENTITY, invert, toPose } from '../src/core/geometry/rigid.ts';
import type { TransformStamped } from '../src/core/geometry/tf-buffer.ts';
import type { CameraInfo } from '../src/io/sensors/calibration.ts';
import type { Input } from '../src/runtime/inputs.ts';

type Timed = { input: Input; atNs: bigint };

const DEPTH_HEADER_BYTES = 12;

async function mirroredImage(image: CompressedImage, isDepth: boolean): Promise<CompressedImage> {
  const header = image.data.subarray(0, isDepth ? DEPTH_HEADER_BYTES : 0);
  const flipped = sharp(image.data.subarray(header.length)).flop();
  const encoded = isDepth ? flipped.toColourspace('grey16').png() : flipped.jpeg({ quality: 98 });
  return { ...image, data: Buffer.concat([header, await encoded.toBuffer()]) };
}

function mirroredInfo(info: CameraInfo): CameraInfo {
  const [k, p] = [info.k, info.p].map((matrix) => Array.from(matrix).with(2, info.width - 1 - matrix[2]));
  return { ...info, k, p };
}

function mirroredTransform(stamped: TransformStamped): TransformStamped {
  const bodyFromChild = stamped.child_frame_id.includes('optical') ? BODY_FROM_OPTICAL : IDENTITY;
  const { translation: position, rotation: orientation } = stamped.transform;
  const { translation: at, rotation: turn } = compose(fromPose({ position, orientation }), invert(bodyFromChild));
  const pose = toPose(
    compose({ translation: [at[0], -at[1], at[2]], rotation: [-turn[0], turn[1], -turn[2], turn[3]] }, bodyFromChild),
  );
  return { ...stamped, transform: { translation: pose.position, rotation: pose.orientation } };
}

/** For a camera with compressed images and no distortion. */
export async function* mirrored(inputs: AsyncIterable<Timed>): AsyncGenerator<Timed> {
  for await (const { input, atNs } of inputs) {
    if (input.kind === 'tf') yield { atNs, input: { ...input, transforms: input.transforms.map(mirroredTransform) } };
    if (input.kind === 'info') yield { atNs, input: { ...input, info: mirroredInfo(input.info) } };
    if (input.kind === 'image') {
      const image = await mirroredImage(input.image as CompressedImage, input.stream === 'depth');
      yield { atNs, input: { ...input, image } };
    }
  }
}
