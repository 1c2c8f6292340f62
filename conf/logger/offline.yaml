mode: offline
project: topicstrata
entity: null
