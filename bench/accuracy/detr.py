"""A real detector for the benchmarks: prints DETR's boxes for each picture that is named, as one line of JSON."""

import json
import sys

import torch
from PIL import Image
from transformers import DetrConfig, DetrForObjectDetection, DetrImageProcessorPil, ResNetConfig, logging

MODEL = 'facebook/detr-resnet-50'
MIN_SCORE = 0.5
PARTS = ('convolution', 'normalization')


def backbone_names() -> dict[str, str]:
    """The checkpoint names its ResNet as timm does. Under these names, transformers runs it without that package."""
    names = {r'model\.conv1\.': 'model.embedder.embedder.convolution.'}
    names[r'model\.bn1\.'] = 'model.embedder.embedder.normalization.'
    for stage in range(4):
        old, new = rf'layer{stage + 1}\.(\d+)\.', rf'encoder.stages.{stage}.layers.\1.'
        for index, (short, part) in enumerate(zip(('conv', 'bn'), PARTS, strict=True)):
            names[rf'{old}downsample\.{index}\.'] = f'{new}shortcut.{part}.'
            names |= {rf'{old}{short}{layer + 1}\.': f'{new}layer.{layer}.{part}.' for layer in range(3)}
    return names


logging.set_verbosity_error()
logging.disable_progress_bar()
config = DetrConfig.from_pretrained(MODEL)
config.backbone_config = ResNetConfig(out_features=['stage4'])
model, loaded = DetrForObjectDetection.from_pretrained(
    MODEL, config=config, key_mapping=backbone_names(), output_loading_info=True
)
assert not loaded['missing_keys'], loaded['missing_keys']
processor = DetrImageProcessorPil.from_pretrained(MODEL, do_resize=False)

for path in sys.argv[1:]:
    picture = Image.open(path).convert('RGB')
    with torch.inference_mode():
        outputs = model(**processor(images=picture, return_tensors='pt'))
    [found] = processor.post_process_object_detection(outputs, MIN_SCORE, [(picture.height, picture.width)])
    rows = zip(found['labels'].tolist(), found['scores'].tolist(), found['boxes'].tolist(), strict=True)
    print(json.dumps([{'name': config.id2label[label], 'score': score, 'box': box} for label, score, box in rows]))
