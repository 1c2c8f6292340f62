_target_: topicstrata.data.datasets.folder.read_folder
path: ???
