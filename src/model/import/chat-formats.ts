// The chat formats of imported models. Without one, Ollama sends most models the text with no chat markers.
import { STOP_TOKEN, TEMPLATE } from './smolvlm.ts';

/** Fields of Ollama's create request. */
type ChatFormat = { renderer: string; parser: string } | { template: string; parameters: { stop: string[] } };

const builtIn = (name: string): ChatFormat => ({ renderer: name, parser: name });
const templated = (template: string, stop: string): ChatFormat => ({ template, parameters: { stop: [stop] } });

const CHATML =
  '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n';
const GEMMA =
  '{{ range .Messages }}<start_of_turn>{{ if eq .Role "assistant" }}model{{ else }}user{{ end }}\n' +
  '{{ .Content }}<end_of_turn>\n{{ end }}<start_of_turn>model\n';

/** By the `model_type` of config.json. Undefined leaves the choice to Ollama. */
export function chatFormatOf(modelType: string, name: string): ChatFormat | undefined {
  switch (modelType.replace(/_moe$/, '')) {
    case 'idefics3':
    case 'smolvlm':
      return templated(TEMPLATE, STOP_TOKEN);
    case 'qwen2_5_vl':
      return templated(CHATML, '<|im_end|>');
    case 'qwen3_vl':
      return builtIn(/thinking/i.test(name) ? 'qwen3-vl-thinking' : 'qwen3-vl-instruct');
    case 'qwen3_5':
      return builtIn('qwen3.5');
    case 'lfm2_vl':
      return builtIn('lfm2');
    case 'gemma3':
      return templated(GEMMA, '<end_of_turn>');
    default:
      return undefined;
  }
}
