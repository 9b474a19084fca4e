// Reads a glTF world, in metres, with its floor at height 0. Each node with a mesh is one body.
import { NodeIO, type Node, type Primitive, type Texture } from '@gltf-transform/core';
import { mat3, mat4, vec3 } from 'gl-matrix';
import sharp from 'sharp';
import { InputError, reasonOf } from '../../core/contracts/index.ts';
import type { Vec3 } from '../../core/geometry/index.ts';
import { bodyOf, PLAIN, type Body, type Mesh, type Mipmaps } from './body.ts';
import { kindOfNode, type Kinds } from './kinds.ts';

const TEXTURE_PX = 512;
const TRIANGLES = 4;

function mipmapsOf(texture: Texture): Promise<Mipmaps> {
  const sizesPx = Array.from({ length: Math.log2(TEXTURE_PX) + 1 }, (_, level) => TEXTURE_PX >> level);
  const image = sharp(texture.getImage()!).toColourspace('srgb').removeAlpha();
  const levelOf = async (sizePx: number): Promise<Mipmaps[number]> => ({
    sizePx,
    data: await image.clone().resize(sizePx, sizePx, { fit: 'fill' }).raw().toBuffer(),
  });
  return Promise.all(sizesPx.map(levelOf));
}

function valuesOf(primitive: Primitive, attribute: string, width: number): Float32Array {
  const accessor = primitive.getAttribute(attribute);
  const values = new Float32Array(width * primitive.getAttribute('POSITION')!.getCount());
  for (let i = 0; i < (accessor?.getCount() ?? 0); i++) values.set(accessor!.getElement(i, [] as number[]), width * i);
  return values;
}

function meshOf(primitive: Primitive, worldFromNode: mat4, textures: Map<Texture | null, Mipmaps>): Mesh {
  const material = primitive.getMaterial();
  const positions = valuesOf(primitive, 'POSITION', 3);
  const normals = valuesOf(primitive, 'NORMAL', 3);
  const turn = mat3.normalFromMat4(mat3.create(), worldFromNode)!;
  for (let i = 0; i < positions.length; i += 3) {
    vec3.transformMat4(positions.subarray(i), positions.subarray(i), worldFromNode);
    vec3.transformMat3(normals.subarray(i), normals.subarray(i), turn);
  }
  return {
    positions,
    normals,
    uvs: valuesOf(primitive, 'TEXCOORD_0', 2),
    indices: Uint32Array.from(primitive.getIndices()?.getArray() ?? Array(positions.length / 3).keys()),
    texture: textures.get(material?.getBaseColorTexture() ?? null) ?? PLAIN,
    tint: (material?.getBaseColorFactor().slice(0, 3) ?? [1, 1, 1]) as Vec3,
  };
}

/** The standard has y up, and worlds from robot simulators have z. A world is wider than it is high. */
function uprightOf(nodes: Node[]): mat4 {
  const cornersOf = (node: Node): vec3[] =>
    node
      .getMesh()!
      .listPrimitives()
      .flatMap((primitive) => [
        primitive.getAttribute('POSITION')!.getMin([]),
        primitive.getAttribute('POSITION')!.getMax([]),
      ])
      .map((corner) => vec3.transformMat4(vec3.create(), corner, node.getWorldMatrix()));
  const corners = nodes.flatMap(cornersOf);
  const extentM = (axis: number): number =>
    Math.max(...corners.map((corner) => corner[axis])) - Math.min(...corners.map((corner) => corner[axis]));
  return mat4.fromXRotation(mat4.create(), extentM(1) < extentM(2) ? Math.PI / 2 : 0);
}

export async function readWorld(path: string, kinds: Kinds): Promise<Body[]> {
  const document = await new NodeIO().read(path).catch((error: unknown) => {
    throw new InputError(`Cannot read ${path} (${reasonOf(error)}); give a glTF file with no compression.`);
  });
  const root = document.getRoot();
  const textures = new Map<Texture | null, Mipmaps>();
  for (const texture of root.listTextures()) textures.set(texture, await mipmapsOf(texture));
  const nodes = root.listNodes().filter((node) => node.getMesh());
  const upright = uprightOf(nodes);
  return nodes.map((node) => {
    const worldFromNode = mat4.multiply(mat4.create(), upright, node.getWorldMatrix());
    const primitives = node
      .getMesh()!
      .listPrimitives()
      .filter((primitive) => primitive.getMode() === TRIANGLES);
    return bodyOf(
      node.getName(),
      primitives.map((primitive) => meshOf(primitive, worldFromNode, textures)),
      kindOfNode(node.getName(), kinds),
    );
  });
}
