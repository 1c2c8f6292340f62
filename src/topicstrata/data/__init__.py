"""Texts, files and benchmarks become a sparse `Corpus`, and a corpus becomes batches."""
