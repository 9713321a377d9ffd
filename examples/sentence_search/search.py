"""Finds the sentence that answers a question, with all-MiniLM-L6-v2.

pip install huggingface_hub "tokenizers<1"
python search.py "How do I get to the airport?" [SENTENCE...]
"""

import sys

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

import opwright as ow

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = [
    "Knead the dough, and let it rise for an hour.",
    "The train to the terminals leaves every ten minutes.",
    "Restart the router if the light stays red.",
    "Water the tomatoes early in the morning.",
]


def meanings(sentences: list[str]) -> NDArray[np.float32]:
    """A vector of length one for each."""
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    rows = [np.trim_zeros(np.array(tokenizer.encode(each).ids)) for each in sentences]
    longest = max(map(len, rows))
    ids = np.array([np.pad(row, (0, longest - len(row))) for row in rows])
    mask = (ids != 0).astype(np.int64)  # token 0 is the padding

    model = ow.load(hf_hub_download(REPOSITORY, "onnx/model.onnx"))
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    sums = (model.run(inputs)["last_hidden_state"] * mask[..., None]).sum(axis=1)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    sentences = sys.argv[2:] or SENTENCES
    question, *answers = meanings([sys.argv[1], *sentences])
    for score, sentence in sorted(zip(answers @ question, sentences, strict=True), reverse=True):
        print(f"{score:5.2f}  {sentence}")


if __name__ == "__main__":
    main()
