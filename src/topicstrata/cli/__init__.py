"""The `topicstrata` command."""
