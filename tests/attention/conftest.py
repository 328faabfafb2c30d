import numpy as np
import pytest

TOPICS = {
    "river": "water fish boat reed bank",
    "money": "loan cash debt coin bank",
    "music": "song drum horn tune band",
}


@pytest.fixture(scope="session")
def lines():
    """Each line keeps to one topic, and "bank" belongs to two."""
    random = np.random.default_rng(0)
    topics = [[name, *words.split(), "the"] for name, words in TOPICS.items()]
    return [" ".join(random.choice(topics[i % 3], random.integers(4, 14))) for i in range(600)]


@pytest.fixture
def text_file(lines, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("\n".join(lines))
    return path
