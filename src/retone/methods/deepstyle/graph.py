"""The graph of words and labels, and its embedding by DeepWalk. The words' nodes come first, then the labels'."""

import numpy as np
from scipy import sparse

from retone.nn.batching import Encoded
from retone.nn.words import word2vec

CHUNK_WORDS = 400_000
WINDOW = 2


def build(corpus: Encoded, words: int, alpha: float, rng: np.random.Generator) -> sparse.csr_array:
    """Edges, weighted by count: from each word to its sentence's label and, with chance alpha, to each other word."""
    counts = corpus.counts(words)
    shape = (words + len(counts),) * 2
    # A large style must not draw every word to its label.
    to_labels = sparse.coo_array(counts * (counts.sum(1).mean() / counts.sum(1, keepdims=True)))
    parts = [sparse.csr_array((to_labels.data, (to_labels.row + words, to_labels.col)), shape)]
    for batch in corpus.batches(CHUNK_WORDS):
        sentences, _ = corpus.take(batch)
        firsts, seconds = np.triu_indices(sentences.shape[1], 1)
        rows, pairs = np.nonzero(rng.random((len(sentences), len(firsts)), np.float32) < alpha)
        ends = sentences[rows, firsts[pairs]], sentences[rows, seconds[pairs]]
        parts.append(sparse.csr_array((np.ones(len(rows)), ends), shape))
        # Adding copies both terms, so add only parts of like size. Then time grows in step with the corpus.
        while len(parts) > 1 and 2 * parts[-1].nnz >= parts[-2].nnz:
            parts.append(parts.pop() + parts.pop())
    edges = sum(reversed(parts), sparse.csr_array(shape))
    return edges + edges.T


def walk(graph: sparse.csr_array, rounds: int, length: int, rng: np.random.Generator) -> np.ndarray:
    """[walks, length]: from every node that has an edge, `rounds` walks. All take each step together."""
    passed = np.concatenate([[0], graph.data.cumsum()])  # The weight of the edges before each.
    first, end = graph.indptr[:-1], graph.indptr[1:]
    nodes = [np.tile(np.flatnonzero(end > first), rounds)]
    while len(nodes) < length:
        low, high = first[nodes[-1]], end[nodes[-1]]
        drawn = np.searchsorted(passed, rng.uniform(passed[low], passed[high]), side="right") - 1
        nodes.append(graph.indices[drawn.clip(low, high - 1)])
    return np.stack(nodes, 1)


def embed(walks: np.ndarray, nodes: int, width: int, seed: int, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """Skip-gram vectors of each node, as a word and as a context."""
    counts = np.bincount(walks.ravel(), minlength=nodes) + 1
    # The labels are by far the commonest nodes, so thinning out common ones would lose what matters most.
    return word2vec(walks.tolist(), counts, 1, seconds, vector_size=width, seed=seed, sg=1, window=WINDOW, sample=0)
