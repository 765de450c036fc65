"""A network that trains in seconds."""

from random import Random

import torch
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel

from goodword.nlp.model_files import SHIPPED_MODEL
from goodword.training.augment import augment
from goodword.training.batches import encode, log_prior_of, padded_batches
from goodword.training.network import Network

TOKENIZER = Tokenizer.from_file(str(SHIPPED_MODEL / "tokenizer.json"))
SIZES = {"hidden_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}


def tiny_network():
    torch.set_num_threads(1)
    torch.manual_seed(0)
    config = BertConfig(vocab_size=TOKENIZER.get_vocab_size(), **SIZES)
    return Network(BertModel(config, add_pooling_layer=False))


def batches_of(examples, tokenise, epoch):
    random, log_prior = Random(epoch), log_prior_of(examples)
    encoded = [encode(augment(example, random), tokenise, log_prior) for example in examples]
    batches = list(padded_batches(encoded, 1200))
    random.shuffle(batches)
    return batches
