_target_: topicstrata.data.folder.read_folder
path: ???
