"""Policies' folders with random weights, built from configs around a real tokenizer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    LlamaConfig,
    Qwen2VLImageProcessor,
    Qwen3VLConfig,
    Qwen3VLForConditionalGeneration,
    Qwen3VLProcessor,
    Qwen3VLVideoProcessor,
)

from analysis.policies.card import Card
from analysis.prompts import messages
from training import sandbox

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.3,
}
VISION_MARKERS = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"]
VISION_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
    "{% if part.type == 'text' %}{{ part.text }}{% else %}<|vision_start|><|image_pad|><|vision_end|>{% endif %}"
    "{% endfor %}{% endif %}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def tiny_llama(folder: Path, context_tokens: int = 4096, small: bool = False) -> Path:
    torch.manual_seed(0)
    tokenizer = _tokenizer(small)
    config = LlamaConfig(vocab_size=len(tokenizer), max_position_embeddings=context_tokens, **SIZES)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_adapter(folder: Path, base: Path, seed: int = 0) -> Path:
    torch.manual_seed(seed)
    lora = LoraConfig(r=2, target_modules="all-linear", init_lora_weights=False)
    get_peft_model(AutoModelForCausalLM.from_pretrained(base), lora).save_pretrained(folder)
    Card(name=folder.name, base=str(base), brief=True).write(folder)
    return folder


def tiny_qwen3_vl(folder: Path, small: bool = False) -> Path:
    torch.manual_seed(0)
    tokenizer = _tokenizer(small)
    tokenizer.add_tokens(VISION_MARKERS, special_tokens=True)
    start, image, end, video = tokenizer.convert_tokens_to_ids(VISION_MARKERS)
    rope = {"rope_type": "default", "rope_theta": 10000, "mrope_section": [4, 2, 2], "mrope_interleaved": True}
    vision = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 32}
    config = Qwen3VLConfig(
        text_config=SIZES | {"vocab_size": len(tokenizer) + 12, "rope_parameters": rope},
        vision_config=vision | {"deepstack_visual_indexes": [0], "initializer_range": 0.3},
        vision_start_token_id=start,
        image_token_id=image,
        vision_end_token_id=end,
        video_token_id=video,
    )
    Qwen3VLForConditionalGeneration(config).save_pretrained(folder)
    pictures = Qwen2VLImageProcessor(patch_size=16, size={"shortest_edge": 64 * 64, "longest_edge": 128 * 128})
    processor = Qwen3VLProcessor(pictures, tokenizer, Qwen3VLVideoProcessor(), chat_template=VISION_TEMPLATE)
    processor.save_pretrained(folder)
    return folder


def _tokenizer(small: bool) -> Any:
    """The real vocabulary is nearly all of a tiny model's work, so tests that train take a small one."""
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    if not small:
        return tokenizer
    episodes = [replace(task.episode, steps=task.demonstration) for task in sandbox.tasks("train", 100)]
    texts = [f"{turn['role']}\n{turn['content']}" for episode in episodes for turn in messages(episode, brief=True)]
    return tokenizer.train_new_from_iterator(texts, 1200, show_progress=False)
