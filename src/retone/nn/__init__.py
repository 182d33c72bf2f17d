"""What methods share: vocabularies, batching, decoding and the training loop."""
