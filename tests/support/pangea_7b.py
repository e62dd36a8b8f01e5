"""The dimensions of CulturalPangea-7B, in its published layout."""

SETTINGS_7B = {
    "vocab_size": 152064,
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_hidden_layers": 28,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "mm_vision_tower": "openai/clip-vit-large-patch14-336",
}


def published_7b_shapes():
    """Written out from the architecture, apart from the mapping under test."""
    shapes = {"model.image_newline": (3584,), "model.norm.weight": (3584,)}
    shapes |= dict.fromkeys(["model.embed_tokens.weight", "lm_head.weight"], (152064, 3584))

    def add(name, *shape, bias=True):
        shapes[f"{name}.weight"] = shape
        if bias:
            shapes[f"{name}.bias"] = shape[:1]

    add("model.mm_projector.0", 3584, 1024)
    add("model.mm_projector.2", 3584, 3584)
    for layer in (f"model.layers.{n}" for n in range(28)):
        for name, rows in (("q", 3584), ("k", 512), ("v", 512), ("o", 3584)):
            add(f"{layer}.self_attn.{name}_proj", rows, 3584, bias=name != "o")
        for name, shape in (("gate", (18944, 3584)), ("up", (18944, 3584)), ("down", (3584, 18944))):
            add(f"{layer}.mlp.{name}_proj", *shape, bias=False)
        for name in ("input", "post_attention"):
            add(f"{layer}.{name}_layernorm", 3584, bias=False)
    tower = "model.vision_tower.vision_tower.vision_model"
    shapes[f"{tower}.embeddings.class_embedding"] = (1024,)
    add(f"{tower}.embeddings.patch_embedding", 1024, 3, 14, 14, bias=False)
    add(f"{tower}.embeddings.position_embedding", 577, 1024, bias=False)
    add(f"{tower}.pre_layrnorm", 1024)
    add(f"{tower}.post_layernorm", 1024)
    for layer in (f"{tower}.encoder.layers.{n}" for n in range(24)):
        for name in ("q", "k", "v", "out"):
            add(f"{layer}.self_attn.{name}_proj", 1024, 1024)
        add(f"{layer}.mlp.fc1", 4096, 1024)
        add(f"{layer}.mlp.fc2", 1024, 4096)
        add(f"{layer}.layer_norm1", 1024)
        add(f"{layer}.layer_norm2", 1024)
    return shapes
