_target_: topicstrata.data.datasets.benchmarks.authors_corpus
name: nips
home: ${paths.data}
url: https://raw.githubusercontent.com/nbnbhwyy/NSEM-GMHTM/698c4898cb1a4346d448eb7290f882dbc92f5970/data/nips/raw
checksums:
  train: git-blob:b8b7bd31ef2212940c40843ccfbdd6102bdd2db6
  valid: git-blob:f0f7edc08334630d8d47b31d1f15d24153e6549d
  test: git-blob:e79d781f27c9cfe5f46eb84d9e11e525a88c4d00
