"""Other tools' vector files: word2vec text and binary, and GloVe text."""
