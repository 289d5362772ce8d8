"""Making and evaluating models and profiles. Serving never imports this."""
