"""What every stage stands on: errors, kernels, executors, progress and files."""
