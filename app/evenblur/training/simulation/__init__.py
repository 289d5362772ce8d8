"""Made-up pictures and faults, which the trainers and the benchmarks share."""
