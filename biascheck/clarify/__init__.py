"""A drop-in for SageMaker Clarify's bias jobs."""
