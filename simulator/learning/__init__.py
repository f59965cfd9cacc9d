"""Games as numbers for machine learning: environments, a strategy's observation, and a run's decisions."""
