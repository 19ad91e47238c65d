"""Tests of kernel compilation, and of the Python fallback for small inputs."""

from importlib.resources import files

import numpy as np
import pytest
from numba.core import caching

from mouvance.data.corpus import read_poems
from mouvance.kernels.jit import kernel
from mouvance.kernels.search import postings
from mouvance.poems import overlap
from mouvance.poems.similar import find_similar_pairs
from mouvance.verses import chinese_whispers, graph, word_matching
from mouvance.verses.clustering import cluster_poems
from mouvance.verses.wordings import ClusteredVerses


def test_kernel_compiles_without_a_writable_cache_directory(monkeypatch):
    def raise_permission_error(*_, **__):
        raise PermissionError

    monkeypatch.setattr(caching.tempfile, "TemporaryFile", raise_permission_error)
    assert kernel(lambda values: values[0] + 1)(np.arange(2)) == 1


@pytest.mark.parametrize("method", ["learned", "adaptive"])
def test_interpreted_and_compiled_kernels_give_identical_results(method, monkeypatch):
    poems = read_poems(files("mouvance.web.demo") / "songs.xml")

    def compute_results(select_implementation):
        for module in (chinese_whispers, graph, word_matching, postings, overlap):
            monkeypatch.setattr(module, "select_implementation", select_implementation)
        clustering = cluster_poems(poems, method)
        verses = ClusteredVerses.from_clustering(poems, clustering)
        similar_poems = find_similar_pairs(verses, [poem.id for poem in poems])
        return clustering.labels, tuple(clustering.edges), tuple(similar_poems)

    interpreted_results = compute_results(lambda compiled_kernel, *_: compiled_kernel.py_func)
    compiled_results = compute_results(lambda compiled_kernel, *_: compiled_kernel)
    np.testing.assert_equal(interpreted_results, compiled_results)
