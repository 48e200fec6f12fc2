"""Has the crowd check a sample of a model's predictions, and estimates its precision."""
