# Null leaves a setting at its default.
_target_: topicstrata.experiment.job.files
path: ???  # A file or folder, or a list of them.
text_column: null  # This and `label_column` may be lists.
id_column: null
label_column: null
date_column: null
date_format: null
delimiter: null
encoding: null
sheet: null
language: null
min_documents: null
max_words: null
stop_words: null  # This and `keep_words` are each a list or a file.
keep_words: null
lemmas: null
phrases: null
keep_repeated_lines: null
test: 0.0  # The share of documents to hold out.
