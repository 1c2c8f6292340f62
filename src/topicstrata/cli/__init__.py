"""The commands `topicstrata` and `topicstrata-train`."""
