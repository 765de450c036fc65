"""The shipped model's recipe, fine-tuning on a user's labels, and evaluation."""
