"""Learning from a teacher that has another vocabulary."""

import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from tokenizers import ByteLevelBPETokenizer, Tokenizer
from transformers import RobertaConfig, RobertaModel

from goodword.nlp.tokens import BRAND_ID
from goodword.training import distillation
from goodword.training.batches import encode, padded_batches
from goodword.training.calibration import dev_scores
from goodword.training.datasets import synthetic
from goodword.training.distillation import Teacher
from goodword.training.example import Example
from goodword.training.loop import Schedule
from goodword.training.mixture import Dataset
from goodword.training.teacher_tokens import DistillationTokeniser
from goodword.training.transfer import transfer_texts
from tests.training.tiny import SIZES, TOKENIZER, tiny_network

pytestmark = pytest.mark.slow

POSTS = list(synthetic.posts(Path()))[::160]


def byte_pairs():
    tokenizer = ByteLevelBPETokenizer(trim_offsets=True)
    texts = [post.text for post in synthetic.posts(Path())]
    tokenizer.train_from_iterator(texts, 3000, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    return Tokenizer.from_str(tokenizer.to_str())


TEACHERS = byte_pairs()
TOKENISE = DistillationTokeniser(TOKENIZER, TEACHERS)


def spelt(ids):
    return TEACHERS.decode((ids - 1).tolist(), skip_special_tokens=False)


def test_the_teacher_reads_the_same_words_with_their_case_and_without_the_names():
    post = Example("Acme's NEW kettle &amp; @pat https://example.com/a", "train", brands={(0, 4): ()})
    encoded = encode(post, TOKENISE)
    assert spelt(encoded.piece_ids) == "<s>Brand's NEW kettle & @user http</s>"
    reply = encode(Example("No", "train", premise="We are fast"), TOKENISE)
    assert spelt(reply.piece_ids) == "<s>We are fast</s></s>No</s>"


def test_each_row_of_a_mixed_text_points_at_the_piece_that_it_starts_in():
    sets = [Dataset("", 1, list(read(Path())), []) for read in (synthetic.posts, synthetic.replies)]
    for example in transfer_texts(sets, 300, Random(0)):
        encoded = encode(example, TOKENISE)
        for (token_id, _, _), position in zip(encoded.tokens, encoded.piece_of_row, strict=True):
            token, piece = TOKENIZER.id_to_token(token_id), spelt(encoded.piece_ids[position : position + 1])
            if token_id == BRAND_ID:
                assert piece.strip() == "Brand"
            elif token.isascii() and token.isalpha() and piece.isascii():
                assert token[0] in piece.lower()


def test_a_student_learns_from_its_teacher_what_no_label_tells_it(tmp_path):
    def fitted(network, posts, teacher=None):
        batches = list(padded_batches([encode(post, TOKENISE) for post in posts], 400))
        distillation.train(
            network, lambda _: batches, Schedule(30, 5e-3), tmp_path / str(bool(teacher)), teacher
        )
        return network.eval()

    student = tiny_network()
    config = RobertaConfig(vocab_size=TEACHERS.get_vocab_size(), max_position_embeddings=514, **SIZES)
    teacher = fitted(Teacher(RobertaModel(config, add_pooling_layer=False)), POSTS)
    fitted(
        student,
        [Example(post.text, "train", brands=dict.fromkeys(post.brands, ())) for post in POSTS],
        teacher,
    )
    score = dev_scores(student, TOKENISE, [Dataset("posts", 0, [], POSTS)])["posts/toward_brand"]
    assert score > 0.7


# In a process of its own, since the workers are forked and this one has other tests' threads.
EPOCHS = """
from pathlib import Path
from goodword.nlp.model_files import SHIPPED_MODEL, read_tokenizer
from goodword.nlp.tokens import PostTokeniser
from goodword.training.datasets import synthetic
from goodword.training.epochs import EpochLoader, TrainingData
from goodword.training.loop import Schedule
from goodword.training.mixture import Dataset

sets = [Dataset("posts", 2, list(synthetic.posts(Path()))[:100], [])]
data = TrainingData(sets, PostTokeniser(read_tokenizer(SHIPPED_MODEL)), Schedule(2, 1e-4), 200, 160)
with EpochLoader(data) as whole, EpochLoader(data) as resumed:
    first, second, again = (
        [batch[0].tolist() for batch in epochs.batches(epoch)]
        for epochs, epoch in ((whole, 0), (whole, 1), (resumed, 1))
    )
print(sum(map(len, first)), first == second, second == again)
"""


def test_each_epoch_has_new_batches_and_a_resumed_run_gets_the_same():
    printed = subprocess.run([sys.executable, "-c", EPOCHS], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["360", "False", "True"]
