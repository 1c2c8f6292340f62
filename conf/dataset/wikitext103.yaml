_target_: topicstrata.data.datasets.benchmarks.wikitext_corpus
name: wikitext103
home: ${paths.data}
repository: Salesforce/wikitext
config: wikitext-103-v1
revision: b08601e04326c79dfdd32d625aee71d232d685c3
