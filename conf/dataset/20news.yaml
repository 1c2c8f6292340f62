_target_: topicstrata.data.datasets.benchmarks.authors_corpus
name: 20news
home: ${paths.data}
url: https://raw.githubusercontent.com/nbnbhwyy/NSEM-GMHTM/698c4898cb1a4346d448eb7290f882dbc92f5970/data/20news/raw
checksums:
  train: git-blob:2dc17f889b6ddf51763112209278c902e885fe6a
  valid: git-blob:998d0d6550d004173b8f6eced501e5660d6f9ebb
  test: git-blob:4a2820eaa14f9730459f079f03a12ef48b90d7ae
