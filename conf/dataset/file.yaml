_target_: topicstrata.data.readers.documents.file_corpus
path: ???  # A file or folder, or a list of them.
text_column: null
id_column: null
label_column: null
date_column: null
encoding: null
sheet: null
language: null
min_documents: null
max_words: null
keep_repeated_lines: false
test: 0.0  # The share of documents to hold out.
