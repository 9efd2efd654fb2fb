"""The retriever: the library of papers, and search over it."""
