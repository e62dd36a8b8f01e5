import numpy as np
import pytest
from PIL import Image

from curatorium.core.pictures import open_picture
from curatorium.learning.memory.encoders import DEFAULT_ENCODERS
from curatorium_workers.engines.base import EngineUnavailable
from tests.support.needs import shared_data

pytestmark = pytest.mark.full


@pytest.mark.parametrize("name", DEFAULT_ENCODERS)
def test_a_picture_is_nearer_to_its_copy_than_to_another(name):
    from curatorium_workers.embedding import Embedder

    bottle, vase = (open_picture(shared_data(f"museum/images/met-{n}.jpg")).pixels for n in (632, 1029))
    vectors = Embedder(name).embed([bottle, bottle.resize((200, 150)), vase, Image.new("RGB", (500, 3))])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)
    assert vectors[0] @ vectors[1] > 0.9 > vectors[0] @ vectors[2]


def test_a_classifier_in_a_folder_gives_the_same_vectors_each_time(tmp_path):
    import transformers

    from curatorium_workers.embedding import Embedder

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    transformers.ViTForImageClassification(transformers.ViTConfig(**sizes)).save_pretrained(tmp_path)
    with pytest.raises(EngineUnavailable, match="not an image encoder"):
        Embedder(str(tmp_path))
    transformers.ViTImageProcessorPil().save_pretrained(tmp_path)
    first, second = (Embedder(str(tmp_path)).embed([Image.new("RGB", (9, 9), "red")]) for _ in range(2))
    assert np.array_equal(first, second)
