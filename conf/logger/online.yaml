mode: online
project: topicstrata
entity: null
