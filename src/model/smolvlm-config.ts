// The configuration of a SmolVLM (Idefics3) checkpoint.
import { z } from 'zod';

export const SMOLVLM_TYPES = ['idefics3', 'smolvlm'];

// A saved config leaves out what equals the architecture's defaults.
export const SmolVlmConfig = z.object({
  scale_factor: z.number().default(2),
  text_config: z.object({
    hidden_size: z.number(),
    intermediate_size: z.number(),
    num_hidden_layers: z.number().default(32),
    num_attention_heads: z.number().default(32),
    num_key_value_heads: z.number().optional(),
    max_position_embeddings: z.number().default(2048),
    rms_norm_eps: z.number().default(1e-6),
    rope_theta: z.number().default(10000),
    rope_parameters: z.object({ rope_theta: z.number() }).optional(),
  }),
  vision_config: z.object({
    hidden_size: z.number().default(1152),
    intermediate_size: z.number().default(3072),
    num_hidden_layers: z.number().default(12),
    num_attention_heads: z.number().default(16),
    image_size: z.number().default(224),
    patch_size: z.number().default(32),
    layer_norm_eps: z.number().default(1e-6),
  }),
});

export type SmolVlmConfig = z.infer<typeof SmolVlmConfig>;

/** The 256M and the 500M. The picture of the 2.2B is not a whole number of cells. */
export const EmbeddableConfig = SmolVlmConfig.extend({ model_type: z.enum(SMOLVLM_TYPES) }).refine(
  ({ vision_config: vision, scale_factor }) => vision.image_size % (vision.patch_size * scale_factor) === 0,
);
