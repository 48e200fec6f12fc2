"""Language models that answer a study's own task, through an OpenAI-compatible server."""
