"""A Llama model as an OpenVINO graph. Writing it out takes seconds, so no converted copy is kept.

The keys and values of earlier tokens are inputs, held by the caller, so that forgetting a wrong guess costs nothing.
"""

from typing import Any

import numpy as np
import openvino as ov
import openvino.opset15 as ops

Node = Any


def llama_graph(model: Any) -> ov.Model:
    """Takes embeddings, rotary cosines and sines, a mask, the rows to score, and each layer's keys and then values.

    Gives the logits of those rows, and the new tokens' keys and values, stacked in the same order.
    """
    config = model.config
    embeddings = ops.parameter([1, -1, config.hidden_size], np.float32)
    cosines, sines = (ops.parameter([1, 1, -1, config.head_dim], np.float32) for _ in range(2))
    mask, rows = ops.parameter([1, 1, -1, -1], np.float32), ops.parameter([-1], np.int64)
    heads, groups, width = config.num_attention_heads, config.num_key_value_heads, config.head_dim
    hidden, earlier, fresh = embeddings, [], []
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        projected = _linear(_norm(hidden, layer.input_layernorm), attention.q_proj, attention.k_proj, attention.v_proj)
        by_head = ops.transpose(ops.reshape(projected, [1, -1, heads + 2 * groups, width], False), [0, 2, 1, 3])
        unrotated, values = ops.variadic_split(by_head, 1, [heads + groups, groups]).outputs()
        queries, keys = ops.variadic_split(_rotated(unrotated, cosines, sines, width), 1, [heads, groups]).outputs()
        whole = []
        for new in (keys, values):
            earlier.append(ops.parameter([1, groups, -1, width], np.float32))
            fresh.append(new)
            whole.append(ops.concat([earlier[-1], new], 2))
        # Heads that share their keys are laid end to end as more queries, which spares a copy of the keys for each.
        seen = ops.scaled_dot_product_attention(ops.reshape(queries, [1, groups, -1, width], False), *whole, mask)
        by_token = ops.transpose(ops.reshape(seen, [1, heads, -1, width], False), [0, 2, 1, 3])
        hidden = ops.add(hidden, _linear(ops.reshape(by_token, [1, -1, heads * width], False), attention.o_proj))
        normed = _norm(hidden, layer.post_attention_layernorm)
        gated = ops.multiply(ops.swish(_linear(normed, mlp.gate_proj)), _linear(normed, mlp.up_proj))
        hidden = ops.add(hidden, _linear(gated, mlp.down_proj))
    logits = _linear(_norm(ops.gather(hidden, rows, 1), model.model.norm), model.lm_head)
    outputs = [logits, ops.concat(fresh, 0)]
    return ov.Model(outputs, [embeddings, cosines, sines, mask, rows, *earlier])


def _linear(hidden: Node, *layers: Any) -> Node:
    weights = np.concatenate([layer.weight.detach().numpy() for layer in layers])
    return ops.matmul(hidden, ops.constant(weights), False, True)


def _norm(hidden: Node, layer: Any) -> Node:
    """Spelt as OpenVINO's optimiser expects, which makes one operation of it. So is `_rotated`."""
    mean_square = ops.reduce_mean(ops.power(hidden, np.float32(2)), [-1], True)
    scale = ops.power(ops.sqrt(ops.add(mean_square, np.float32(layer.variance_epsilon))), np.float32(-1))
    return ops.multiply(ops.multiply(hidden, scale), layer.weight.detach().numpy()[None, None])


def _rotated(heads: Node, cosines: Node, sines: Node, width: int) -> Node:
    first = ops.slice(heads, [0], [width // 2], [1], [3])
    second = ops.slice(heads, [width // 2], [np.iinfo(np.int32).max], [1], [3])
    turned = ops.concat([ops.multiply(second, np.float32(-1)), first], -1)
    return ops.add(ops.multiply(heads, cosines), ops.multiply(turned, sines))
